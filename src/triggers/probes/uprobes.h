#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "triggers/probes/links.h"
#include "triggers/probes/uprobe_method.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Keeps one BPF program attached at some instructions, either in each of the target's processes as
// they come and go, or in every process that maps the files. Its owner may instead put a group of
// points into processes of its choice. The Trigger that owns it forwards its own calls to the
// methods of the same names.
//
// The caller's thread constructs and attaches it; the collection thread then calls it under the
// collector's lock.
class Uprobes {
 public:
  // Where spread() puts points.
  enum class Reach : uint8_t { target, every_process, nowhere };

  // The reach that covers the whole of this target.
  static Reach reach_for(const Target& target);

  // Enables the program, so it must run before the BPF object is loaded. `most_points` is how many
  // points will be attached and added in all. Throws if the kernel has no uprobes.
  Uprobes(kernel::BpfObject& bpf, Workspace& workspace, std::string program, size_t most_points,
          Reach reach);
  // This class can't be copied or moved, because `method_` refers to `program_`.
  Uprobes(const Uprobes&) = delete;
  Uprobes& operator=(const Uprobes&) = delete;

  // Puts points into the whole target, where they come into use in the order given. Leaves out,
  // with a warning, any instruction that the kernel refuses, and throws if it refuses them all.
  UprobeGroup spread(std::span<const UprobePoint> points);
  // Undoes spread(), but leaves the group to be put into single processes.
  void withdraw(UprobeGroup group);

  // Makes a group that is in no process yet. Throws as spread() does.
  UprobeGroup prepare(std::span<const UprobePoint> points);
  // Puts a group into one process, for as long as the result is kept. Children don't inherit it.
  std::vector<UniqueFd> open(UprobeGroup group, Pid pid);
  void close(std::vector<UniqueFd> links) { closer_.close(std::move(links)); }

  // The links close in the background, and the destructor waits for them.
  void detach();
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_batch_end(uint64_t now);

 private:
  UprobeGroup add(std::span<const UprobePoint> points, UprobeLinks& links);
  void enter_newcomer(Pid pid);
  void leave(Pid pid);

  Workspace& workspace_;
  CookieProgram program_;
  Reach reach_;
  std::string why_not_inherited_;
  std::unique_ptr<UprobeMethod> method_;
  uint64_t next_cgroup_scan_ = 0;
  std::set<Pid> entered_;  // The processes that have the groups in `spread_`.
  std::map<UprobeGroup, UprobeLinks> spread_;
  LinkCloser closer_;
};

}  // namespace unspool::triggers
