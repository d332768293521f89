#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

struct Group {
  enum class Kind : uint8_t { cpu, pid, thread, label };

  Kind kind = Kind::thread;
  std::string key;  // Of the label.

  bool operator==(const Group&) const = default;
};

// From "cpu,pid,thread,label:KEY", in the order given.
std::vector<Group> parse_groups(std::string_view list);

// `profile` with a marker frame for each group at the root of every stack, the first outermost:
// "[cpu 3]", "[pid 1200]", "[thread 1204 worker]", "tenant=north".
Profile grouped(const Profile& profile, std::span<const Group> groups);

}  // namespace unspool::profile
