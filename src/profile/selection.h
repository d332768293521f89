#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/pattern.h"
#include "unspool/profile.h"

namespace unspool::profile {

// Which samples to keep: those that pass every test.
struct Selection {
  std::vector<Pattern> focus;     // Each must match a frame or the process.
  std::vector<Pattern> ignore;    // None may.
  std::optional<Pattern> thread;  // Must match thread_name().
  // For each of these keys, the sample must have one of the values. An empty one stands for none.
  std::map<std::string, std::set<std::string, std::less<>>> labels;
  // Since the start of the profile; `to_ns` itself is left out.
  std::optional<int64_t> from_ns;
  std::optional<int64_t> to_ns;
  // Not a test: frames whose name or object matches are taken out of the stacks that are kept.
  std::vector<Pattern> hide;
  bool hides_system_code = false;  // Likewise.

  bool keeps_all() const {
    return focus.empty() && ignore.empty() && !thread && labels.empty() && !from_ns && !to_ns;
  }
};

// With a time range, the result starts where that does, and waits are clipped to it. The quality
// counts become those of what is kept. Throws if a time range is asked of samples that have no
// times.
Profile select(Profile profile, const Selection& selection);

}  // namespace unspool::profile
