#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::cli {

// A span of calendar time, in nanoseconds since the epoch.
struct Period {
  int64_t since = 0;
  int64_t until = INT64_MAX;

  // From "SINCE..UNTIL", where either may be left out.
  static Period parse(std::string_view text);

  bool is_all_time() const { return since == 0 && until == INT64_MAX; }
  // Throws if it ends before it begins.
  void check() const;
  // Throws if the profile does not say when it was taken.
  profile::Profile cut(profile::Profile profile) const;
};

// From how long ago, like "10m", or from "2026-03-01", "2026-03-01 14:30" or
// "2026-03-01T14:30:05Z". Without Z or an offset, a date is in the local time zone.
int64_t parse_moment(const std::string& text);

// "2026-03-01T14:30:05Z". A message that is to be repeated needs it, as the log drops a message
// that is the same as an earlier one.
std::string time_now();

}  // namespace unspool::cli
