#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "triggers/probes/links.h"
#include "triggers/probes/uprobe_method.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Keeps one program attached at some instructions, in each of the target's processes as they come
// and go, or else in every user of the files. Its owner, a Trigger, passes on the calls of the same
// names.
class Uprobes {
 public:
  // Before the object is loaded. Enables the program. Throws if the kernel has no uprobes.
  // `most_points` is how many will be attached and added in all.
  Uprobes(kernel::BpfObject& bpf, Workspace& workspace, std::string program, size_t most_points);
  // The method refers to the program.
  Uprobes(const Uprobes&) = delete;
  Uprobes& operator=(const Uprobes&) = delete;

  // An instruction that the kernel refuses is left out, with a warning, unless it is so with all.
  void attach(std::span<const UprobePoint> points);
  // More points, which come into use in their order. Does nothing after detach().
  void add(std::span<const UprobePoint> points);
  // The links close in the background, and are gone when this object is.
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
