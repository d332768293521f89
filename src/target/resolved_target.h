#pragma once

#include <optional>
#include <vector>

#include "base/unique_fd.h"
#include "process/child.h"
#include "unspool/options.h"

namespace unspool::target {

// Throws unless the target is exactly one of a command, a list of ids, a cgroup and the whole
// machine. Also throws if it asks for idle time without being the whole machine.
void check_target(const Target& target);

struct NamedThread {
  Pid pid = 0;
  Pid tid = 0;
};

// A Target that has been checked and tied to this machine: the command is forked but held, the
// processes are found and the cgroup is open.
//
// The caller's thread constructs it and controls the child. Nothing else in it changes afterwards,
// so the collection thread may read it too, and it has no lock.
class ResolvedTarget {
 public:
  explicit ResolvedTarget(const Target& target);

  const Target& options() const { return target_; }
  // Returns the target's CPUs that were online at the start.
  const std::vector<uint32_t>& cpus() const { return cpus_; }
  std::vector<uint32_t> wanted_among(std::vector<uint32_t> cpus) const;
  int cgroup_fd() const { return cgroup_.get(); }
  process::Child* child() { return child_ ? &*child_ : nullptr; }
  const process::Child* child() const { return child_ ? &*child_ : nullptr; }

  // Returns the processes that the target covers now, in whole or in part.
  std::vector<Pid> processes() const;

  // Returns the threads that were named by their own ids. Their processes are among options().pids.
  const std::vector<NamedThread>& threads() const { return threads_; }
  // Whether to sample a thread of one of the target's processes. It is false only if the target
  // names threads, and covers this one neither by name nor through a whole process.
  bool wants_thread(Pid pid, Pid tid) const;

  // Returns a descriptor for each process that was named or launched, which becomes readable when
  // that process exits.
  std::vector<int> exit_fds() const;
  // Whether every process and thread that was named or launched has exited. This is never true of a
  // cgroup or the whole machine.
  bool named_have_exited() const;

  // Returns the title for a profile, such as "g++ -c big.cc" or "nginx (pid 1234)".
  std::string title() const;

 private:
  void find_named();

  Target target_;
  std::vector<uint32_t> cpus_;
  UniqueFd cgroup_;
  std::vector<Pid> whole_processes_;
  std::vector<UniqueFd> pidfds_;  // One for each of `whole_processes_`.
  std::vector<NamedThread> threads_;
  std::optional<process::Child> child_;
};

}  // namespace unspool::target
