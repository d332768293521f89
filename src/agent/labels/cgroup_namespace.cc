#include "agent/labels/cgroup_namespace.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "agent/labels/cgroup.h"
#include "base/file.h"

namespace unspool::agent {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The kernel gives its first namespace this fixed number.
constexpr std::string_view kInitialNamespace = "cgroup:[4026531835]";

Words split(const std::string& text, char separator) {
  return absl::StrSplit(text, separator, absl::SkipEmpty());
}

bool holds(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

// A mount whose top folder is `height` levels above the namespace's root.
struct OuterMount {
  fs::path folder;
  size_t height = 0;
  bool is_unified = false;
  Words options;

  bool shows(const Membership& membership) const {
    const Words controllers = split(membership.controllers, ',');
    return controllers.empty() ? is_unified : holds(options, controllers.front());
  }
};

void add_outer_mounts(const std::string& process, std::vector<OuterMount>& mounts) {
  // ID PARENT DEVICE ROOT MOUNT-POINT OPTION... - TYPE SOURCE OPTIONS
  for (const std::string& line : split(try_read_file(process + "/mountinfo").value_or(""), '\n')) {
    const Words fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup" && type != "cgroup2") continue;
    // This path is relative to our namespace too, whoever made the mount.
    const Words steps = split(fields[3], '/');
    const auto goes_up = [](const std::string& step) { return step == ".."; };
    std::string mount_point;
    if (steps.empty() || !std::ranges::all_of(steps, goes_up) ||
        !absl::CUnescape(fields[4], &mount_point)) {
      continue;
    }
    mounts.push_back({.folder = fmt::format("{}/root{}", process, mount_point),
                      .height = steps.size(),
                      .is_unified = type == "cgroup2",
                      .options = split(fields.back(), ',')});
  }
}

// The path of the cgroup, `height` levels beneath `folder`, in which we are at `own_path`.
std::optional<std::string> find_root(const fs::path& folder, size_t height,
                                     const std::string& own_path) {
  if (height == 0) {
    const auto members = try_read_file(folder.string() + own_path + "/cgroup.procs");
    if (members && holds(split(*members, '\n'), std::to_string(getpid()))) return "";
    return std::nullopt;
  }
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code has_gone; !entry->is_directory(has_gone)) continue;
    if (const auto rest = find_root(entry->path(), height - 1, own_path)) {
      return '/' + entry->path().filename().string() + *rest;
    }
  }
  return std::nullopt;
}

std::string join(const std::string& root, const std::string& relative) {
  std::string path = fs::path(root + relative).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

}  // namespace

CgroupNamespace::CgroupNamespace(std::string proc) : proc_(std::move(proc)) {
  std::error_code error;
  if (fs::read_symlink(proc_ + "/self/ns/cgroup", error) == kInitialNamespace) return;
  std::vector<OuterMount> mounts;
  for (const char* process : {"/self", "/1"}) add_outer_mounts(proc_ + process, mounts);
  std::ranges::stable_sort(mounts, std::greater(), &OuterMount::height);
  for (const Membership& own :
       parse_memberships(try_read_file(proc_ + "/self/cgroup").value_or(""))) {
    // If we have been moved out from under the root, finding us would not find it.
    if (holds(split(own.path, '/'), "..")) continue;
    for (const OuterMount& mount : mounts) {
      if (!mount.shows(own)) continue;
      if (auto root = find_root(mount.folder, mount.height, own.path)) {
        roots_[own.controllers] = std::move(*root);
        break;
      }
    }
  }
}

std::string CgroupNamespace::cgroups_of(Pid pid) const {
  std::string text = try_read_file(fmt::format("{}/{}/cgroup", proc_, pid)).value_or("");
  if (roots_.empty()) return text;
  std::string whole;
  for (auto& [hierarchy, controllers, path] : parse_memberships(text)) {
    // Version 1 shows "/" for any process that is exiting, which does not make it one of ours.
    const auto root = roots_.find(controllers);
    if (root != roots_.end() && (controllers.empty() || path != "/" || !is_exiting(pid))) {
      path = join(root->second, path);
    }
    whole += fmt::format("{}:{}:{}\n", hierarchy, controllers, path);
  }
  return whole;
}

bool CgroupNamespace::is_exiting(Pid pid) const {
  constexpr unsigned kExitingFlag = 0x4;  // The kernel's PF_EXITING.
  // PID (NAME) STATE PARENT GROUP SESSION TERMINAL FOREGROUND FLAGS ...
  const std::string status = try_read_file(fmt::format("{}/{}/stat", proc_, pid)).value_or("");
  const Words fields = split(status.substr(status.rfind(')') + 1), ' ');
  unsigned flags = 0;
  return fields.size() < 7 || !absl::SimpleAtoi(fields[6], &flags) || (flags & kExitingFlag) != 0;
}

}  // namespace unspool::agent
