#include "process/procfs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/clock.h"
#include "base/file.h"

namespace unspool::process {
namespace {

std::vector<Pid> numbered_entries(const std::string& folder) {
  std::vector<Pid> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    Pid id = 0;
    if (absl::SimpleAtoi(entry->path().filename().string(), &id)) ids.push_back(id);
  }
  return ids;
}

std::optional<Pid> status_field(Pid id, std::string_view name) {
  const std::string status = try_read_file(proc_path(id, "status")).value_or("");
  const std::string label = fmt::format("\n{}:", name);
  const size_t found = status.find(label);
  if (found == std::string::npos) return std::nullopt;
  return static_cast<Pid>(std::strtoul(status.c_str() + found + label.size(), nullptr, 10));
}

}  // namespace

std::string proc_path(Pid id, std::string_view entry) {
  return fmt::format("/proc/{}/{}", id, entry);
}

UniqueFd open_pidfd(Pid pid) { return UniqueFd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))); }

bool has_exited(int pidfd) {
  pollfd exited{pidfd, POLLIN, 0};
  return poll(&exited, 1, 0) > 0;
}

bool is_running(Pid pid) {
  const UniqueFd pidfd = open_pidfd(pid);
  return pidfd && !has_exited(pidfd.get());
}

bool exists(Pid pid) { return kill(static_cast<pid_t>(pid), 0) == 0 || errno == EPERM; }

std::vector<Pid> all_processes() { return numbered_entries("/proc"); }

std::vector<Pid> threads_of(Pid pid) { return numbered_entries(proc_path(pid, "task")); }

std::optional<Pid> process_of(Pid tid) { return status_field(tid, "Tgid"); }

std::vector<Pid> with_descendants(std::span<const Pid> pids) {
  absl::flat_hash_map<Pid, std::vector<Pid>> children;
  for (const Pid pid : all_processes()) {
    if (const auto parent = status_field(pid, "PPid")) children[*parent].push_back(pid);
  }
  std::vector<Pid> found;
  absl::flat_hash_set<Pid> seen;
  for (std::vector<Pid> pending(pids.rbegin(), pids.rend()); !pending.empty();) {
    const Pid pid = pending.back();
    pending.pop_back();
    if (!seen.insert(pid).second) continue;
    found.push_back(pid);
    pending.insert(pending.end(), children[pid].begin(), children[pid].end());
  }
  return found;
}

std::string name_of(Pid tid) {
  std::string name = try_read_file(proc_path(tid, "comm")).value_or("");
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

std::string executable_of(Pid tid) {
  std::error_code error;
  const std::string link = std::filesystem::read_symlink(proc_path(tid, "exe"), error);
  return std::string(without_deleted_mark(link));
}

Maps read_maps(Pid pid) {
  const auto through = [](Pid tid) {
    return Maps{tid, parse_maps(try_read_file(proc_path(tid, "maps")).value_or(""))};
  };
  Maps maps = through(pid);
  if (maps.entries.empty()) {
    for (const Pid tid : threads_of(pid)) {
      if (maps.entries.empty() && tid != pid) maps = through(tid);
    }
  }
  // After chroot, the paths are given from our root rather than the process's.
  std::error_code error;
  const std::string root = std::filesystem::read_symlink(proc_path(maps.tid, "root"), error);
  for (MapsEntry& entry : maps.entries) {
    if (root.size() > 1 && entry.path.starts_with(root + '/')) entry.path.erase(0, root.size());
  }
  return maps;
}

size_t read_memory(Pid tid, RuntimeAddress address, std::span<uint8_t> out) {
  const iovec local{out.data(), out.size()};
  const iovec remote{reinterpret_cast<void*>(address.value), out.size()};  // NOLINT(*-int-to-ptr)
  const ssize_t size = process_vm_readv(static_cast<pid_t>(tid), &local, 1, &remote, 1, 0);
  return size < 0 ? 0 : static_cast<size_t>(size);
}

uint64_t cpu_time_of(Pid pid) {
  clockid_t clock = 0;
  return clock_getcpuclockid(static_cast<pid_t>(pid), &clock) == 0 ? clock_ns(clock) : 0;
}

std::optional<uint64_t> anonymous_resident_bytes(Pid pid) {
  std::istringstream text(try_read_file(proc_path(pid, "statm")).value_or(""));
  uint64_t mapped = 0;
  uint64_t resident = 0;
  uint64_t shared = 0;
  if (!(text >> mapped >> resident >> shared) || mapped == 0) return std::nullopt;
  return (resident - std::min(resident, shared)) * static_cast<uint64_t>(getpagesize());
}

uint32_t own_pid_namespace() {
  constexpr uint32_t kInitial = 0xeffffffc;  // PROC_PID_INIT_INO
  struct stat status{};
  if (stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == kInitial) return 0;
  return static_cast<uint32_t>(status.st_ino);
}

}  // namespace unspool::process
