#include "target/resolved_target.h"

#include <absl/strings/str_join.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <filesystem>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "target/cpus.h"

namespace unspool::target {
namespace {

// `path` is either the cgroup's folder or its name as /proc/PID/cgroup shows it. A name is replaced
// with the path of the folder.
UniqueFd open_cgroup(std::string& path) {
  for (const char* mount : {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"}) {
    UniqueFd folder(open((mount + path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct statfs status{};
    if (folder && fstatfs(folder.get(), &status) == 0 && status.f_type == CGROUP2_SUPER_MAGIC) {
      path = mount + path;
      return folder;
    }
  }
  throw Error(ErrorKind::not_found, "{} is not a cgroup v2 folder", path)
      .with_remedy("give a folder under /sys/fs/cgroup, or the path after 0:: in /proc/PID/cgroup");
}

std::vector<Pid> members_of(const std::string& cgroup) {
  std::vector<Pid> pids;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(cgroup, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() != "cgroup.procs") continue;
    std::istringstream list(try_read_file(entry->path()).value_or(""));
    for (Pid pid = 0; list >> pid;) {
      if (pid != 0) pids.push_back(pid);
    }
  }
  return pids;
}

// The kernel gives us ids from our own PID namespace, so /proc must belong to that namespace too.
void check_procfs() {
  std::error_code error;
  if (std::filesystem::read_symlink("/proc/self", error) == std::to_string(getpid())) return;
  throw Error(ErrorKind::unsupported, "/proc is not that of our PID namespace")
      .with_remedy("mount one that is: unshare --mount-proc unspool ...");
}

}  // namespace

void check_target(const Target& target) {
  const int targets = int{target.is_command()} + int{!target.pids.empty()} +
                      int{!target.cgroup.empty()} + int{target.all};
  if (targets != 1) {
    throw Error(ErrorKind::usage, "there {}",
                targets == 0 ? "is no target" : "is more than one target")
        .with_remedy("give one of -- COMMAND, -p PID, --cgroup PATH and -a");
  }
  if (target.include_idle && !target.all) {
    throw Error(ErrorKind::usage, "--idle needs -a, since idle time is no process's");
  }
}

ResolvedTarget::ResolvedTarget(const Target& target)
    : target_(target), cpus_(choose_cpus(target.cpus)) {
  check_procfs();
  if (!target_.cgroup.empty()) cgroup_ = open_cgroup(target_.cgroup);
  find_named();
  if (target_.is_command()) child_.emplace(target_.launch);
}

std::vector<uint32_t> ResolvedTarget::wanted_among(std::vector<uint32_t> cpus) const {
  if (target_.cpus.empty()) return cpus;
  std::erase_if(cpus, [this](uint32_t cpu) { return std::ranges::count(target_.cpus, cpu) == 0; });
  return cpus;
}

void ResolvedTarget::find_named() {
  for (const Pid id : target_.pids) {
    if (const Pid pid = process::process_of(id).value_or(id); pid != id) {
      threads_.push_back({pid, id});
      continue;
    }
    UniqueFd pidfd = process::open_pidfd(id);
    if (!pidfd && errno != ESRCH) throw Error::from_errno("can't watch process {}", id);
    if (!pidfd) {
      throw Error(ErrorKind::not_found, "there is no process {}", id)
          .with_remedy("give -p an id that ps shows in this PID namespace");
    }
    whole_processes_.push_back(id);
    pidfds_.push_back(std::move(pidfd));
  }
  if (threads_.empty()) return;

  const std::vector<Pid> covered = process::with_descendants(whole_processes_);
  std::erase_if(threads_,
                [&](NamedThread thread) { return std::ranges::count(covered, thread.pid); });
  target_.pids = whole_processes_;
  for (const NamedThread& thread : threads_) {
    if (std::ranges::count(target_.pids, thread.pid) == 0) target_.pids.push_back(thread.pid);
  }
}

bool ResolvedTarget::wants_thread(Pid pid, Pid tid) const {
  if (threads_.empty() || std::ranges::count(threads_, tid, &NamedThread::tid) > 0) return true;
  return !whole_processes_.empty() && std::ranges::count(threads_, pid, &NamedThread::pid) == 0;
}

std::vector<Pid> ResolvedTarget::processes() const {
  if (child_) return {child_->pid()};
  const auto self = static_cast<Pid>(getpid());
  std::vector<Pid> pids = target_.all ? process::all_processes()
                          : cgroup_   ? members_of(target_.cgroup)
                                      : process::with_descendants(whole_processes_);
  for (const NamedThread& thread : threads_) {
    if (std::ranges::count(pids, thread.pid) == 0) pids.push_back(thread.pid);
  }
  // With `-p $$` this process descends from the named shell, but the user did not mean to include
  // it.
  const bool is_named = std::ranges::count(target_.pids, self) > 0;
  if (target_.exclude_self || (target_.is_process_tree() && !is_named)) std::erase(pids, self);
  return pids;
}

std::vector<int> ResolvedTarget::exit_fds() const {
  if (child_) return {child_->exit_fd()};
  std::vector<int> fds;
  fds.reserve(pidfds_.size());
  for (const UniqueFd& pidfd : pidfds_) fds.push_back(pidfd.get());
  return fds;
}

bool ResolvedTarget::named_have_exited() const {
  if (!child_ && target_.pids.empty()) return false;
  // Before Linux 6.9 a thread has no descriptor that tells of its exit.
  const auto is_gone = [](NamedThread thread) {
    return process::process_of(thread.tid) != thread.pid;
  };
  return std::ranges::all_of(exit_fds(), process::has_exited) &&
         std::ranges::all_of(threads_, is_gone);
}

std::string ResolvedTarget::title() const {
  if (child_) return absl::StrJoin(target_.launch.command, " ");
  if (target_.all) return "all processes";
  if (cgroup_) return "cgroup " + target_.cgroup;
  std::vector<std::string> names;
  for (const Pid pid : whole_processes_) {
    names.push_back(fmt::format("{} (pid {})", process::name_of(pid), pid));
  }
  for (const auto [pid, tid] : threads_) {
    names.push_back(fmt::format("{} (thread {} of pid {})", process::name_of(tid), tid, pid));
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace unspool::target
