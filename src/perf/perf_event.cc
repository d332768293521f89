#include "perf/perf_event.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/error.h"
#include "base/file.h"
#include "perf/core_pmus.h"
#include "target/rights.h"

namespace unspool::perf {
namespace {

Error explain(const Error& error, const perf_event_attr& attr, int pid, std::string_view name) {
  if (error.kind() == ErrorKind::permission)
    return error.with_remedy(target::perf_remedy(pid != -1));
  if (error.error_number() == EMFILE) return error.with_remedy("raise 'ulimit -n'");
  const bool needs_pmu = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
                         attr.type == PERF_TYPE_RAW;
  if (!needs_pmu || error.error_number() == ESRCH) return error;
  if (CorePmus().exist()) {
    return error.with_remedy("this CPU can't sample that event; 'perf list' shows those it has");
  }
  return Error(ErrorKind::unsupported, "this machine has no hardware counter for {}", name)
      .with_remedy("virtual machines often have no PMU at all; -e cpu works without one");
}

std::vector<int> threads_in(std::span<const Pid> processes, const target::ResolvedTarget& target,
                            bool only_wanted) {
  std::vector<int> tids;
  for (const Pid pid : processes) {
    for (const Pid tid : process::threads_of(pid)) {
      if (!only_wanted || target.wants_thread(pid, tid)) tids.push_back(static_cast<int>(tid));
    }
  }
  return tids;
}

}  // namespace

perf_event_attr new_perf_attr(uint32_t type, uint64_t config) {
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = type;
  attr.config = config;
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  return attr;
}

UniqueFd open_perf_event(const perf_event_attr& attr, int pid, int cpu, std::string_view name,
                         unsigned long flags) {
  UniqueFd fd(static_cast<int>(
      syscall(SYS_perf_event_open, &attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC)));
  if (!fd)
    throw explain(Error::from_errno("can't open the perf event for {}", name), attr, pid, name);
  return fd;
}

std::vector<PerfEvents> open_perf_events(perf_event_attr attr, const target::ResolvedTarget& target,
                                         PerfReach reach, const std::vector<uint32_t>& cpus,
                                         std::string_view name, std::span<const Pid> processes) {
  attr.disabled = 1;
  std::vector<int> subjects{-1};
  unsigned long flags = 0;
  if (reach == PerfReach::threads) {
    attr.inherit = 1;
    attr.enable_on_exec = target.child() != nullptr;
    // An event that reports mappings goes on every thread, wanted or not, because what one thread
    // maps matters to the samples of the others.
    subjects = threads_in(processes, target, !attr.mmap);
  } else if (target.cgroup_fd() >= 0) {
    subjects = {target.cgroup_fd()};
    flags = PERF_FLAG_PID_CGROUP;
  }
  const std::optional<CorePmus> pmus =
      attr.type == PERF_TYPE_RAW ? std::optional(CorePmus()) : std::nullopt;

  std::vector<PerfEvents> events;
  for (const uint32_t cpu : cpus) {
    PerfEvents on_cpu{.cpu = cpu};
    if (pmus) attr.type = pmus->raw_type_on(cpu);
    for (const int subject : subjects) {
      try {
        on_cpu.fds.push_back(open_perf_event(attr, subject, static_cast<int>(cpu), name, flags));
      } catch (const Error& error) {
        // The thread has exited, or the CPU has gone offline.
        if (error.error_number() != ESRCH && error.error_number() != ENODEV) throw;
      }
    }
    if (!on_cpu.fds.empty()) events.push_back(std::move(on_cpu));
  }
  return events;
}

void PerfEvents::enable() const {
  for (const UniqueFd& fd : fds) ioctl(fd.get(), PERF_EVENT_IOC_ENABLE, 0);
}

void PerfEvents::disable() const {
  for (const UniqueFd& fd : fds) ioctl(fd.get(), PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t perf_event_id(const UniqueFd& event) {
  uint64_t id = 0;
  ioctl(event.get(), PERF_EVENT_IOC_ID, &id);
  return id;
}

}  // namespace unspool::perf
