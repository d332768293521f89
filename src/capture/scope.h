#pragma once

#include <optional>
#include <vector>

#include "base/unique_fd.h"
#include "capture/options.h"
#include "process/child.h"

namespace unspool::capture {

// Throws unless it is exactly one thing.
void check_target(const Target& target);

// A Target, checked and tied to this machine: the command is forked but held, the processes are
// found and the cgroup is open.
class Scope {
 public:
  explicit Scope(const Target& target);

  const Target& target() const { return target_; }
  const std::vector<uint32_t>& cpus() const { return cpus_; }
  int cgroup_fd() const { return cgroup_.get(); }
  process::Child* child() { return child_ ? &*child_ : nullptr; }
  const process::Child* child() const { return child_ ? &*child_ : nullptr; }

  // The processes that it covers now.
  std::vector<Pid> processes() const;

  // One for each process that was named or launched, readable when that has exited.
  std::vector<int> exit_fds() const;

  // For the top of a profile: "g++ -c big.cc", "process 1234".
  std::string title() const;

 private:
  Target target_;
  std::vector<uint32_t> cpus_;
  UniqueFd cgroup_;
  std::vector<UniqueFd> pidfds_;
  std::optional<process::Child> child_;
};

}  // namespace unspool::capture
