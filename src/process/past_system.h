#pragma once

#include "process/system.h"

namespace unspool::process {

// A machine whose processes have all gone, as for recorded input. A subclass says where their files
// are.
class PastSystem : public System {
 public:
  bool exists(Pid /*pid*/) const override { return false; }
  bool is_running(Pid /*pid*/) const override { return false; }
  std::vector<Pid> with_descendants(std::span<const Pid> /*pids*/) const override { return {}; }
  std::string name_of(Pid /*tid*/) const override { return {}; }
  std::string executable_of(Pid /*tid*/) const override { return {}; }
  Maps read_maps(Pid /*pid*/) const override { return {}; }
  size_t read_memory(Pid /*tid*/, RuntimeAddress /*address*/,
                     std::span<uint8_t> /*out*/) const override {
    return 0;
  }
  UniqueFd search_for_mapped_file(Pid /*tid*/, const MapsEntry& /*entry*/, const Root& /*root*/,
                                  Log& /*log*/) const override {
    return {};
  }
};

}  // namespace unspool::process
