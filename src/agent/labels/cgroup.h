#pragma once

#include <string>
#include <string_view>

namespace unspool::agent {

// What systemd, container runtimes and the kubelet spell into a cgroup's path. Each may be empty.
struct CgroupFacts {
  std::string path;
  std::string unit;
  std::string container_id;
  std::string pod_uid;
};

// From the text of /proc/PID/cgroup, of either version.
CgroupFacts read_cgroup_facts(std::string_view text);

}  // namespace unspool::agent
