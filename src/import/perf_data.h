#pragma once

#include "base/log.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"

namespace unspool::import {

// Puts the records of a perf.data file through the same parts as a live capture's, and names the
// result. `fd` must be a regular file. Throws an Error that says where it is damaged.
profile::Profile read_perf_data(int fd, symbols::Symbolizer& symbolizer, Log& log);

}  // namespace unspool::import
