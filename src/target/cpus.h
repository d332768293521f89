#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace unspool::target {

// Parses a list such as "0-3,8". The result is sorted and has no repeats.
std::vector<uint32_t> parse_cpu_list(std::string_view text);

std::vector<uint32_t> online_cpus();

// Notices CPUs that come online, even if they were offline only briefly, as all but one are while a
// machine is suspended. The kernel does not restore the perf events of a CPU that has been offline.
//
// The caller's thread constructs it; the collection thread then polls it under the collector's
// lock.
class CpuWatch {
 public:
  CpuWatch() { take_arrivals(); }

  // Returns the CPUs that have come online since the last call, in ascending order.
  std::vector<uint32_t> take_arrivals();

 private:
  std::map<uint32_t, uint64_t> inodes_;  // The inode of each CPU's topology folder in sysfs.
};

// Returns `wanted`, or every online CPU if `wanted` is empty. Throws if a wanted CPU is not online.
std::vector<uint32_t> choose_cpus(const std::vector<uint32_t>& wanted);

}  // namespace unspool::target
