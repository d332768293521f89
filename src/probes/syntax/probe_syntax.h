#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "probes/syntax/request.h"

namespace unspool::probes {

// Parses the probe that `text` begins with. Also returns the offset at which the probe ends, where
// the fields or the condition may follow.
std::pair<Probe, size_t> parse_leading_probe(std::string_view text);

// Returns the text of `probe` with the name `site` substituted for the pattern that matched it.
std::string probe_named(const Probe& probe, std::string_view site);

}  // namespace unspool::probes
