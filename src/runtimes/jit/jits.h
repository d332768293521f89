#pragma once

#include <absl/container/flat_hash_map.h>

#include "process/process_table.h"
#include "runtimes/jit/jit_process.h"

namespace unspool::runtimes {

// The processes that make code at run time.
class Jits {
 public:
  explicit Jits(Log& log) : log_(log) {}

  void on_mapping(const process::Process& process, const process::MapsEntry& entry,
                  const process::Mapping& mapping);
  void on_process(process::ProcessChange change, const process::Process& process);

  jit::JitProcess& of(process::Pid pid);
  bool has_unwind_rules(process::Pid pid) const;

 private:
  Log& log_;
  absl::flat_hash_map<process::Pid, std::shared_ptr<jit::JitProcess>> processes_;
};

}  // namespace unspool::runtimes
