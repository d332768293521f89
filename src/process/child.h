#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/unique_fd.h"
#include "base/user.h"
#include "process/procfs.h"

namespace unspool::process {

// The file that running `name` would execute, as the shell finds it. Throws if there is none.
std::string find_executable(const std::string& name);

using unspool::Launch;

// A command that has been forked, and waits to be released so that we can attach first. If it never
// is, it exits without having run anything.
class Child {
 public:
  explicit Child(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  Pid pid() const { return pid_; }
  const std::string& executable() const { return executable_; }
  // Readable once it has exited.
  int exit_fd() const { return pidfd_.get(); }

  // Returns when the command has been executed; throws if it could not be.
  void release();

  void send(int signal) const;

  // Its status as a shell reports it, if it exits within the time.
  std::optional<int> wait(uint64_t timeout_ns);

 private:
  std::string executable_;
  Pid pid_ = 0;
  UniqueFd pidfd_;
  UniqueFd channel_;  // We send a byte to release it; it sends errno if exec fails.
  std::optional<int> status_;
};

}  // namespace unspool::process
