#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

enum class Group : uint8_t { cpu, pid, thread };

// From "cpu,pid,thread", in the order given.
std::vector<Group> parse_groups(std::string_view list);

// `profile` with a marker frame for each group at the root of every stack, the first outermost:
// "[cpu 3]", "[pid 1200]", "[thread 1204 worker]".
Profile grouped(const Profile& profile, std::span<const Group> groups);

}  // namespace unspool::profile
