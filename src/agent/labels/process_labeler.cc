#include "agent/labels/process_labeler.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "agent/labels/cgroup.h"
#include "agent/labels/cgroup_namespace.h"
#include "base/environment.h"
#include "base/file.h"
#include "process/procfs.h"
#include "profile/label_keys.h"

namespace unspool::agent {
namespace {

using profile::Labels;

void label_cgroup(const CgroupFacts& facts, Labels& labels) {
  // In version 1, the kernel shows a process that is exiting as being at the root.
  if (facts.path.empty() ||
      (facts.path == "/" && !profile::label_in(labels, profile::key::kCgroup).empty()))
    return;
  profile::set_label(labels, profile::key::kCgroup, facts.path);
  profile::set_label(labels, profile::key::kUnit, facts.unit);
  profile::set_label(labels, profile::key::kContainer, facts.container_id);
  profile::set_label(labels, profile::key::kPodUid, facts.pod_uid);
}

void label_variables(process::Pid pid, const std::vector<std::string>& names, Labels& labels) {
  const Environment entries =
      parse_environment(try_read_file(process::proc_path(pid, "environ")).value_or(""));
  // Not if the process has gone, or has written a title over it as servers do.
  const bool is_whole = std::ranges::all_of(
      entries, [](const std::string& entry) { return absl::StrContains(entry, '='); });
  for (const std::string& name : names) {
    const std::optional<std::string> value = find_variable(entries, name);
    if (!value && !is_whole) continue;
    profile::set_label(labels, std::string(profile::key::kEnvironmentPrefix) + name,
                       value.value_or(""));
  }
}

}  // namespace

decltype(Observers::labels) process_labeler(std::vector<std::string> variables) {
  return
      [variables = std::move(variables), cgroups = CgroupNamespace()](const ProcessInfo& process) {
        Labels labels = process.labels != nullptr ? *process.labels : Labels();
        profile::set_label(labels, profile::key::kExecutable, process.executable);
        label_cgroup(read_cgroup_facts(cgroups.cgroups_of(process.pid)), labels);
        if (!variables.empty()) label_variables(process.pid, variables, labels);
        std::ranges::sort(labels);
        return labels;
      };
}

}  // namespace unspool::agent
