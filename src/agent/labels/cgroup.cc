#include "agent/labels/cgroup.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

namespace unspool::agent {
namespace {

constexpr size_t kContainerIdLength = 64;
constexpr size_t kUidLength = 36;

// Version 2's path, unless the machine really uses version 1 and leaves everything at that root.
std::string path_in(std::string_view text) {
  std::string unified;
  std::string legacy;
  for (const auto& [hierarchy, controllers, path] : parse_memberships(text)) {
    if (controllers.empty()) unified = path;
    if (controllers == "name=systemd" || (controllers == "memory" && legacy.empty())) legacy = path;
  }
  return unified.size() > 1 || legacy.empty() ? unified : legacy;
}

// "ID", "docker-ID.scope", "cri-containerd-ID.scope", "kubepods-podUID.slice:cri-containerd:ID".
std::string_view container_id_in(std::string_view name) {
  if (name.ends_with(".scope")) name.remove_suffix(std::string_view(".scope").size());
  const std::string_view id = name.substr(name.find_last_of("-:") + 1);
  // conmon is the runtime's monitor, which lives beside the container.
  const bool is_id =
      id.size() == kContainerIdLength && std::ranges::all_of(id, absl::ascii_isxdigit);
  return is_id && name.find("-conmon-") == std::string_view::npos ? id : "";
}

// "podUID", or "kubepods-burstable-podUID.slice" with underscores for its dashes.
std::string pod_uid_in(std::string_view name) {
  const size_t start = name.starts_with("pod") ? 0 : name.find("-pod");
  if (start == std::string_view::npos) return {};
  name.remove_prefix(start + (start == 0 ? 3 : 4));
  std::string uid(name.substr(0, name.find('.')));
  std::ranges::replace(uid, '_', '-');
  const auto is_allowed = [](char c) { return absl::ascii_isxdigit(c) || c == '-'; };
  // A static pod's is a hash, without the four dashes.
  const bool has_length = uid.size() == kUidLength || uid.size() == kUidLength - 4;
  return has_length && std::ranges::all_of(uid, is_allowed) ? uid : "";
}

}  // namespace

std::vector<Membership> parse_memberships(std::string_view text) {
  // Version 2 adds this for a process that outlasts its cgroup, as one that awaits reaping can.
  constexpr std::string_view kRemoved = " (deleted)";
  std::vector<Membership> memberships;
  const std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (std::string line : lines) {
    if (line.ends_with(kRemoved)) line.resize(line.size() - kRemoved.size());
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3) memberships.push_back({fields[0], fields[1], fields[2]});
  }
  return memberships;
}

CgroupFacts read_cgroup_facts(std::string_view text) {
  CgroupFacts facts{.path = path_in(text)};
  const std::vector<std::string> names = absl::StrSplit(facts.path, '/');
  for (const std::string& name : names) {
    if (const std::string_view id = container_id_in(name); !id.empty()) {
      facts.container_id = id;
    } else if (name.ends_with(".service") || name.ends_with(".scope")) {
      facts.unit = name;
    }
    if (std::string uid = pod_uid_in(name); !uid.empty()) facts.pod_uid = std::move(uid);
  }
  return facts;
}

}  // namespace unspool::agent
