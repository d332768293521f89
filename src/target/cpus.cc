#include "target/cpus.h"

#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"
#include "bpf/abi.h"

namespace unspool::target {

constexpr const char* kOnlinePath = "/sys/devices/system/cpu/online";

std::vector<uint32_t> parse_cpu_list(std::string_view text) {
  std::set<uint32_t> cpus;
  const std::vector<std::string> ranges = absl::StrSplit(std::string(text), ',');
  for (const std::string_view range : ranges) {
    const size_t dash = range.find('-');
    const uint64_t first = parse_count(range.substr(0, dash), 0, abi::MAX_CPUS - 1);
    const uint64_t last = dash == std::string_view::npos
                              ? first
                              : parse_count(range.substr(dash + 1), first, abi::MAX_CPUS - 1);
    for (uint64_t cpu = first; cpu <= last; ++cpu) cpus.insert(static_cast<uint32_t>(cpu));
  }
  return {cpus.begin(), cpus.end()};
}

std::vector<uint32_t> online_cpus() {
  const std::optional<std::string> list = try_read_file(kOnlinePath);
  return parse_cpu_list(list.value_or(fmt::format("0-{}", sysconf(_SC_NPROCESSORS_ONLN) - 1)));
}

std::vector<uint32_t> CpuWatch::take_arrivals() {
  std::vector<uint32_t> arrivals;
  for (const uint32_t cpu : online_cpus()) {
    // This folder is made anew, with another inode, each time that the CPU comes online.
    struct stat status{};
    stat(fmt::format("/sys/devices/system/cpu/cpu{}/topology", cpu).c_str(), &status);
    const auto [known, is_new] = inodes_.try_emplace(cpu, status.st_ino);
    if (std::exchange(known->second, status.st_ino) != status.st_ino || is_new) {
      arrivals.push_back(cpu);
    }
  }
  return arrivals;
}

std::vector<uint32_t> choose_cpus(const std::vector<uint32_t>& wanted) {
  std::vector<uint32_t> online = online_cpus();
  for (const uint32_t cpu : wanted) {
    if (std::ranges::binary_search(online, cpu)) continue;
    throw Error(ErrorKind::usage, "CPU {} is not online", cpu)
        .with_remedy(fmt::format("give --cpu some of those in {}", kOnlinePath));
  }
  return wanted.empty() ? online : wanted;
}

}  // namespace unspool::target
