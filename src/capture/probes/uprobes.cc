#include "capture/probes/uprobes.h"

#include <algorithm>

#include "base/clock.h"
#include "base/file.h"
#include "capture/perf_event.h"
#include "capture/probes/small_programs.h"

namespace unspool::capture {
namespace {

// Linux 6.6 to 6.9 have such links, but take a process id to mean its first thread alone. The
// correction also made a negative id invalid.
bool has_multi_links() {
  const UniqueFd program = load_idle_program(BPF_PROG_TYPE_KPROBE, kUprobeMultiLink);
  const uint64_t offset = 0;
  const auto fails_with = [&](int pid, int number) {
    return !link_uprobes(program.get(), "/", {.offsets = {&offset, 1}}, pid) && errno == number;
  };
  return program && fails_with(0, EBADF) && fails_with(-1, EINVAL);
}

// The kernel knows a process by one thread's address space, which the first gives up if it exits
// before the others.
bool has_first_thread(Pid pid) {
  char first = 0;
  return readlink(process::proc_path(pid, "exe").c_str(), &first, 1) > 0 ||
         process::threads_of(pid).size() <= 1;
}

uint64_t offset_in(const elf::File& file, ElfAddress address) {
  if (const auto offset = file.offset_of(address)) return offset->value;
  throw Error(ErrorKind::bad_input, "{} has nothing at {:#x}", file.path(), address.value);
}

}  // namespace

Uprobes::Uprobes(BpfObject& bpf, Workspace& workspace, std::string program,
                 const std::vector<UprobePoint>& points)
    : workspace_(workspace),
      program_(bpf, std::move(program)),
      has_multi_links_(has_multi_links()),
      is_file_wide_(workspace.options.target.file_wide || workspace.options.target.all) {
  workspace.log.verbose("attaching to {} instructions by {}", points.size(),
                        has_multi_links_ ? "multi-links" : "perf events");
  if (has_multi_links_) {
    program_.expect_links(kUprobeMultiLink);
  } else if (const auto type = try_read_number("/sys/bus/event_source/devices/uprobe/type")) {
    event_type_ = static_cast<uint32_t>(*type);
  } else {
    throw Error(ErrorKind::unsupported, "this kernel has no uprobes")
        .with_remedy("use one built with CONFIG_UPROBE_EVENTS, and mount /sys");
  }
  if (!has_multi_links_) announce_slow_exit(points.size(), workspace.log);
  for (const UprobePoint& point : points) {
    auto file = std::ranges::find(files_, point.file, &FilePoints::file);
    if (file == files_.end()) file = files_.insert(file, {point.file});
    file->addresses.push_back(point.address);
    file->offsets.push_back(offset_in(*point.file, point.address));
    file->semaphores.push_back(point.semaphore ? offset_in(*point.file, *point.semaphore) : 0);
    file->cookies.push_back(point.cookie);
  }
}

// Zero for none: the probes then go into every process, and the cookie picks this one out.
Pid Uprobes::thread_to_go_by(Pid pid) const {
  if (pid == 0 || has_first_thread(pid)) return pid;
  if (!program_.has_whole_cookies()) {
    workspace_.log.notice(
        "process {} has lost its first thread, so its probes will end with another", pid);
    return process::read_maps(pid).tid;
  }
  workspace_.log.notice("process {} has lost its first thread, so it is probed file-wide", pid);
  return 0;
}

void Uprobes::attach_file(const FilePoints& points, Pid pid, std::vector<UniqueFd>& links) {
  // The very file that was read, wherever its path leads by now.
  const std::string path = fmt::format("/proc/self/fd/{}", points.file->fd());
  std::vector<uint64_t> cookies = points.cookies;
  for (uint64_t& cookie : cookies) cookie |= uint64_t{pid} << 32;
  const auto filter = static_cast<int>(thread_to_go_by(pid));

  const auto attach = [&](size_t first, size_t count) {
    const std::string name =
        fmt::format("{} at {:#x}", points.file->path(), points.addresses[first].value);
    if (has_multi_links_) {
      UniqueFd link = link_uprobes(program_.fd(), path,
                                   {std::span(points.offsets).subspan(first, count),
                                    std::span(points.semaphores).subspan(first, count),
                                    std::span(cookies).subspan(first, count)},
                                   filter);
      if (!link) throw Error::from_errno("can't probe {}", name);
      return link;
    }
    perf_event_attr attr = new_perf_attr(event_type_, points.semaphores[first] << 32);
    attr.uprobe_path = reinterpret_cast<uintptr_t>(path.c_str());
    attr.probe_offset = points.offsets[first];
    // The program runs on every CPU, whichever the event is on.
    const int cpu = filter != 0 ? -1 : static_cast<int>(workspace_.scope.cpus().front());
    return program_.attach_to_event(open_perf_event(attr, filter != 0 ? filter : -1, cpu, name),
                                    cookies[first]);
  };
  report_refusals(attach_all(cookies.size(), has_multi_links_, attach, links), cookies.size(),
                  workspace_.log);
}

void Uprobes::attach_process(Pid pid) {
  std::vector<UniqueFd>& links = links_[pid];
  try {
    for (const FilePoints& points : files_) attach_file(points, pid, links);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::permission) {
      throw error.with_remedy("user probes need root, or CAP_SYS_ADMIN");
    }
    if (error.error_number() != ESRCH) throw;
  }
}

void Uprobes::attach() {
  for (const Pid pid : is_file_wide_ ? std::vector<Pid>{0} : workspace_.scope.processes()) {
    attach_process(pid);
  }
  is_following_ = !is_file_wide_;
}

void Uprobes::detach() {
  is_following_ = false;
  for (auto& [pid, links] : std::exchange(links_, {})) closer_.close(std::move(links));
}

// A perf event that children inherit would make the target's fork fail.
void Uprobes::attach_newcomer(Pid pid) {
  if (links_.contains(pid)) return;
  try {
    attach_process(pid);
  } catch (const Error& error) {
    workspace_.log.warn("a new process goes unprobed: {}", error.what());
  }
  workspace_.log.notice(
      "new processes are probed as they appear, so their first calls may be missed; --file-wide "
      "misses none");
}

void Uprobes::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (!is_following_) return;
  if (!workspace_.scope.target().is_process_tree()) {
    if (change == ProcessChange::started || change == ProcessChange::executed)
      next_cgroup_scan_ = 0;
  } else if (change == ProcessChange::started) {
    attach_newcomer(process.pid);
  }
  if (change != ProcessChange::ended) return;
  if (auto ended = links_.extract(process.pid)) closer_.close(std::move(ended.mapped()));
}

void Uprobes::on_batch_end(uint64_t now) {
  // No record says that a process has moved into a cgroup.
  if (!is_following_ || workspace_.scope.target().is_process_tree() || now < next_cgroup_scan_)
    return;
  next_cgroup_scan_ = now + kSecond;
  for (const Pid pid : workspace_.scope.processes()) {
    if (links_.contains(pid)) continue;
    attach_newcomer(pid);
    workspace_.processes.get(pid);  // So that we hear of its end.
  }
}

}  // namespace unspool::capture
