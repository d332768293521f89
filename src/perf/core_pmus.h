#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace unspool::perf {

// The performance monitoring units that count in the CPUs' cores. A machine with cores of several
// kinds, such as a hybrid Intel CPU, has a unit for each kind. This is a snapshot of sysfs that
// never changes, so any thread may use it.
class CorePmus {
 public:
  explicit CorePmus(const std::string& devices_folder = "/sys/bus/event_source/devices");

  bool exist() const { return has_common_one_ || !types_by_cpu_.empty(); }

  // Returns the perf_event_attr::type with which to open a raw event on `cpu`.
  uint32_t raw_type_on(uint32_t cpu) const;

 private:
  bool has_common_one_ = false;
  std::map<uint32_t, uint32_t> types_by_cpu_;
};

}  // namespace unspool::perf
