#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "triggers/probes/links.h"
#include "triggers/probes/uprobe_method.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Keeps one BPF program attached at some instructions, either in each of the target's processes as
// they come and go, or in every process that maps the files. The Trigger that owns it forwards its
// own calls to the methods of the same names.
//
// The caller's thread constructs and attaches it; the collection thread then calls it under the
// collector's lock.
class Uprobes {
 public:
  // Enables the program, so it must run before the BPF object is loaded. `most_points` is how many
  // points will be attached and added in all. Throws if the kernel has no uprobes.
  Uprobes(kernel::BpfObject& bpf, Workspace& workspace, std::string program, size_t most_points);
  // This class can't be copied or moved, because `method_` refers to `program_`.
  Uprobes(const Uprobes&) = delete;
  Uprobes& operator=(const Uprobes&) = delete;

  // Leaves out, with a warning, any instruction that the kernel refuses. Throws if it refuses them
  // all.
  void attach(std::span<const UprobePoint> points);
  // Attaches more points, which come into use in the order given. Does nothing after detach().
  void add(std::span<const UprobePoint> points);
  // The links close in the background, and the destructor waits for them.
  void detach();
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_batch_end(uint64_t now);

 private:
  void enter_newcomer(Pid pid);
  void leave(Pid pid);

  Workspace& workspace_;
  CookieProgram program_;
  bool is_file_wide_ = false;
  std::string why_not_inherited_;
  std::unique_ptr<UprobeMethod> method_;
  bool is_attached_ = false;
  uint64_t next_cgroup_scan_ = 0;
  UprobeLinks links_;
  LinkCloser closer_;
};

}  // namespace unspool::triggers
