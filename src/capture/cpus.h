#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool::capture {

// From "0-3,8", in order and without repeats.
std::vector<uint32_t> parse_cpu_list(std::string_view text);

std::vector<uint32_t> online_cpus();

// Changes when a CPU comes online or goes offline, even if it is back by the next call. The kernel
// does not restore the perf events of a CPU that has been away.
std::vector<uint64_t> cpu_hotplug_state();

// `wanted`, or every online CPU if that is empty. Throws if one is not online.
std::vector<uint32_t> choose_cpus(const std::vector<uint32_t>& wanted);

}  // namespace unspool::capture
