#include "target/search_area.h"

#include "target/resolved_target.h"

namespace unspool::target {

probes::SearchArea search_area_of(const Target& target) {
  if (target.is_command())
    return {.command = process::find_executable(target.launch.command.front())};
  probes::SearchArea area;
  if (target.pids.empty() && target.cgroup.empty()) return area;
  for (const Pid pid : ResolvedTarget(target).processes())
    area.pids.push_back(static_cast<pid_t>(pid));
  return area;
}

}  // namespace unspool::target
