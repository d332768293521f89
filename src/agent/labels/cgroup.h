#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace unspool::agent {

// One line of /proc/PID/cgroup: where the process is in one hierarchy.
struct Membership {
  std::string hierarchy;
  std::string controllers;  // Empty in version 2.
  std::string path;
};

std::vector<Membership> parse_memberships(std::string_view text);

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
