#pragma once

#include <map>
#include <string>

#include "unspool/observers.h"

namespace unspool::agent {

// The kernel gives cgroup paths relative to the root of the reader's cgroup namespace. In a pod,
// that root is the agent's own container: it reads as "/", and its neighbour as "/../ID", so the
// names that identify both have gone. This class finds where that root lies, and puts them back.
class CgroupNamespace {
 public:
  // Looks for a mount that shows the cgroups above the root: one of our own, or one of process 1,
  // which is the host's in a pod with hostPID. If there is none, paths stay as the kernel gives
  // them.
  explicit CgroupNamespace(std::string proc = "/proc");

  // The text of /proc/PID/cgroup, as it reads from outside the namespace.
  std::string cgroups_of(Pid pid) const;

 private:
  bool is_exiting(Pid pid) const;

  std::string proc_;
  // The root's path in each hierarchy, by that hierarchy's controllers. Version 2 lists none.
  std::map<std::string, std::string> roots_;
};

}  // namespace unspool::agent
