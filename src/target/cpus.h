#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace unspool::target {

// From "0-3,8", in order and without repeats.
std::vector<uint32_t> parse_cpu_list(std::string_view text);

std::vector<uint32_t> online_cpus();

// Notices CPUs that come online, also those that were away only briefly, as all but one are while a
// machine is suspended. The kernel does not restore the perf events of a CPU that has been away.
class CpuWatch {
 public:
  CpuWatch() { take_arrivals(); }

  // Those that have come online since the last call, in order.
  std::vector<uint32_t> take_arrivals();

 private:
  std::map<uint32_t, uint64_t> inodes_;  // By CPU; see take_arrivals.
};

// `wanted`, or every online CPU if that is empty. Throws if one is not online.
std::vector<uint32_t> choose_cpus(const std::vector<uint32_t>& wanted);

}  // namespace unspool::target
