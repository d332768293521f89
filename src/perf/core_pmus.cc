#include "perf/core_pmus.h"

#include <absl/strings/ascii.h>
#include <linux/perf_event.h>

#include <filesystem>

#include "base/file.h"
#include "target/cpus.h"

namespace unspool::perf {

CorePmus::CorePmus(const std::string& devices_folder) {
  std::error_code error;
  for (const auto& device : std::filesystem::directory_iterator(devices_folder, error)) {
    has_common_one_ |= device.path().filename() == "cpu";
    // Only units in the cores have a `cpus` file; the others have `cpumask`. The file is empty if
    // all of the unit's CPUs are offline.
    std::string cpus = try_read_file(device.path() / "cpus").value_or("");
    absl::StripAsciiWhitespace(&cpus);
    const auto type = cpus.empty() ? std::nullopt : try_read_number(device.path() / "type");
    if (!type) continue;
    for (const uint32_t cpu : target::parse_cpu_list(cpus)) types_by_cpu_[cpu] = *type;
  }
}

uint32_t CorePmus::raw_type_on(uint32_t cpu) const {
  const auto found = types_by_cpu_.find(cpu);
  return found != types_by_cpu_.end() ? found->second : uint32_t{PERF_TYPE_RAW};
}

}  // namespace unspool::perf
