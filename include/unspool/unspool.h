// The whole of Unspool's API. docs/library.md is its guide.
#pragma once

#include "unspool/exception.h"  // IWYU pragma: export
#include "unspool/files.h"      // IWYU pragma: export
#include "unspool/profiler.h"   // IWYU pragma: export
#include "unspool/pusher.h"     // IWYU pragma: export
#include "unspool/symbols.h"    // IWYU pragma: export
#include "unspool/tracer.h"     // IWYU pragma: export
