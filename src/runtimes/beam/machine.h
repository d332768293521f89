#pragma once

#include <set>

#include "base/time_share.h"
#include "runtimes/beam/modules.h"
#include "runtimes/beam/shared_code.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::beam {

// Finds the parts of BEAM in one process, as it sets them up. The thread that handles records uses
// it.
class Machine {
 public:
  // `emulator` is where the process has BEAM's own file.
  Machine(int release, process::Pid pid, process::Mapping emulator, const Services& services);

  // Returns whether the mapping is a new block of compiled code.
  bool on_mapping(const process::MapsEntry& entry);
  bool has_block_at(uint64_t start) const { return blocks_.contains(start); }
  // This covers all the blocks, and what lies between them.
  Module::Range code() const { return code_; }

  // Looks for whatever is still missing, unless it has only just done so. If the process has long
  // been running compiled code, it gives up with a warning.
  void look(bool has_run_code);

  // Each is null until it has been found.
  const SharedCode* shared_code() const { return shared_code_ ? &*shared_code_ : nullptr; }
  Modules* modules() { return modules_ ? &*modules_ : nullptr; }

 private:
  void search(const elf::Segment& variables);

  int release_;
  process::Pid pid_;
  process::Mapping emulator_;
  const Services& services_;
  Memory memory_;
  std::set<uint64_t> blocks_;  // Where each starts.
  Module::Range code_;
  std::optional<Atoms> atoms_;
  std::optional<SharedCode> shared_code_;
  std::optional<Modules> modules_;
  TimeShare attempts_{20};
  int early_stacks_ = 0;
  bool has_given_up_ = false;
};

}  // namespace unspool::runtimes::beam
