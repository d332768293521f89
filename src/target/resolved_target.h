#pragma once

#include <optional>
#include <vector>

#include "base/unique_fd.h"
#include "process/child.h"
#include "unspool/options.h"

namespace unspool::target {

// Throws unless it is exactly one thing.
void check_target(const Target& target);

struct NamedThread {
  Pid pid = 0;
  Pid tid = 0;
};

// A Target, checked and tied to this machine: the command is forked but held, the processes are
// found and the cgroup is open.
class ResolvedTarget {
 public:
  explicit ResolvedTarget(const Target& target);

  const Target& options() const { return target_; }
  // Those of the target that were online at the start.
  const std::vector<uint32_t>& cpus() const { return cpus_; }
  std::vector<uint32_t> wanted_among(std::vector<uint32_t> cpus) const;
  int cgroup_fd() const { return cgroup_.get(); }
  process::Child* child() { return child_ ? &*child_ : nullptr; }
  const process::Child* child() const { return child_ ? &*child_ : nullptr; }

  // The processes that it covers now, in whole or in part.
  std::vector<Pid> processes() const;

  // The threads that were named by themselves. Their processes are among options().pids.
  const std::vector<NamedThread>& threads() const { return threads_; }
  // For a thread of the target's processes: false if only others of its process were named.
  bool wants_thread(Pid pid, Pid tid) const;

  // One for each process that was named or launched, readable when that has exited.
  std::vector<int> exit_fds() const;
  // Whether every process and thread that was named or launched has. Never so for other targets.
  bool named_have_exited() const;

  // For the top of a profile: "g++ -c big.cc", "process 1234".
  std::string title() const;

 private:
  void find_named();

  Target target_;
  std::vector<uint32_t> cpus_;
  UniqueFd cgroup_;
  std::vector<Pid> whole_processes_;
  std::vector<UniqueFd> pidfds_;  // Of those.
  std::vector<NamedThread> threads_;
  std::optional<process::Child> child_;
};

}  // namespace unspool::target
