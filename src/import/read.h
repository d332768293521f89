#pragma once

#include <string>

#include "base/log.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"

namespace unspool::import {

// Reads pprof, folded text, perf.data or the text of `perf script`, gzipped or not, whatever the
// file is called; "-" is standard input. The first event is the one that the file says to show.
profile::Profile read_profile(const std::string& path, symbols::Symbolizer& symbolizer, Log& log);

// Whether that is a regular file in perf's own format.
bool is_perf_data_file(const std::string& path);

}  // namespace unspool::import
