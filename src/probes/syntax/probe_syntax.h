#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "probes/syntax/request.h"

namespace unspool::probes {

// The probe that `text` begins with, and where it ends: at the fields, the condition or the end.
std::pair<Probe, size_t> parse_leading_probe(std::string_view text);

// The text of `probe` with a site's name in the place of whatever matched it.
std::string probe_named(const Probe& probe, std::string_view site);

}  // namespace unspool::probes
