// Chooses the steps that depend on the instruction set. Both files define the same functions.
#pragma once

#include "../../abi.h"

#if UNSPOOL_X86
#include "x86.h"
#else
#include "arm64.h"
#endif
