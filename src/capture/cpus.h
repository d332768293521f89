#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool::capture {

// From "0-3,8", in order and without repeats.
std::vector<uint32_t> parse_cpu_list(std::string_view text);

std::vector<uint32_t> online_cpus();

// `wanted`, or every online CPU if that is empty. Throws if one is not online.
std::vector<uint32_t> choose_cpus(const std::vector<uint32_t>& wanted);

}  // namespace unspool::capture
