#include "capture/perf_event.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <atomic>
#include <bit>

#include "base/error.h"
#include "base/file.h"
#include "capture/rights.h"

namespace unspool::capture {
namespace {

Error explain(const Error& error, const perf_event_attr& attr, int pid, std::string_view name) {
  if (error.kind() == ErrorKind::permission) return error.with_remedy(perf_remedy(pid != -1));
  if (error.error_number() == EMFILE) return error.with_remedy("raise 'ulimit -n'");
  const bool needs_pmu = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
                         attr.type == PERF_TYPE_RAW;
  if (needs_pmu && error.error_number() != ESRCH) {
    return Error(ErrorKind::unsupported, "this machine has no hardware counter for {}", name)
        .with_remedy("virtual machines often have no PMU at all; -e cpu works without one");
  }
  return error;
}

std::vector<int> threads_in(const Scope& scope) {
  std::vector<int> tids;
  for (const Pid pid : scope.processes()) {
    for (const Pid tid : process::threads_of(pid)) tids.push_back(static_cast<int>(tid));
  }
  return tids;
}

void control(const std::vector<PerfEvents>& events, unsigned long request) {
  for (const int fd : descriptors_of(events)) ioctl(fd, request, 0);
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

std::vector<PerfEvents> open_perf_events(perf_event_attr attr, const Scope& scope, PerfReach reach,
                                         const std::vector<uint32_t>& cpus, std::string_view name) {
  attr.disabled = 1;
  std::vector<int> subjects{-1};
  unsigned long flags = 0;
  if (reach == PerfReach::threads) {
    attr.inherit = 1;
    attr.enable_on_exec = scope.child() != nullptr;
    subjects = threads_in(scope);
  } else if (scope.cgroup_fd() >= 0) {
    subjects = {scope.cgroup_fd()};
    flags = PERF_FLAG_PID_CGROUP;
  }

  std::vector<PerfEvents> events;
  for (const uint32_t cpu : cpus) {
    PerfEvents on_cpu{.cpu = cpu};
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
  if (events.empty()) throw Error(ErrorKind::not_found, "the target has already exited");
  return events;
}

void enable_perf_events(const std::vector<PerfEvents>& events, const Scope& scope,
                        PerfReach reach) {
  if (reach == PerfReach::cpus || scope.child() == nullptr) control(events, PERF_EVENT_IOC_ENABLE);
}

void disable_perf_events(const std::vector<PerfEvents>& events) {
  control(events, PERF_EVENT_IOC_DISABLE);
}

std::vector<int> descriptors_of(const std::vector<PerfEvents>& events) {
  std::vector<int> fds;
  for (const PerfEvents& on_cpu : events) {
    for (const UniqueFd& fd : on_cpu.fds) fds.push_back(fd.get());
  }
  return fds;
}

uint64_t perf_event_id(const UniqueFd& event) {
  uint64_t id = 0;
  ioctl(event.get(), PERF_EVENT_IOC_ID, &id);
  return id;
}

PerfRing::PerfRing(const PerfEvents& events, uint64_t bytes) {
  const auto page = static_cast<uint64_t>(getpagesize());
  const int owner = events.fds.front().get();
  for (bytes = std::bit_floor(std::max(bytes, page)); !map_; bytes /= 2) {
    map_ = MemoryMap(owner, page + bytes, PROT_READ | PROT_WRITE);
    if (!map_ && bytes <= 16 * page) {
      throw Error::from_errno("can't map a perf ring").with_remedy("raise 'ulimit -l'");
    }
  }
  for (const UniqueFd& fd : std::span(events.fds).subspan(1)) {
    ioctl(fd.get(), PERF_EVENT_IOC_SET_OUTPUT, owner);
  }
}

uint64_t PerfRing::read(absl::FunctionRef<void(ByteSpan, ByteSpan)> take) {
  auto* control_page = map_.as<perf_event_mmap_page>();
  const ByteSpan data = map_.bytes().subspan(control_page->data_offset, control_page->data_size);
  const uint64_t head = std::atomic_ref(control_page->data_head).load(std::memory_order_acquire);
  const uint64_t first = control_page->data_tail;
  for (uint64_t tail = first; tail < head;) {
    const ByteSpan from = data.subspan(tail % data.size());
    const size_t size = ByteReader(from).read<perf_event_header>().size;
    const size_t before_wrap = std::min(size, from.size());
    take(from.first(before_wrap), data.first(size - before_wrap));
    tail += size;
  }
  std::atomic_ref(control_page->data_tail).store(head, std::memory_order_seq_cst);
  const uint64_t used = std::atomic_ref(control_page->data_head).load() - first;
  return data.size() - std::min<uint64_t>(used, data.size());
}

uint64_t word_at(ByteSpan record, ByteSpan rest, size_t offset) {
  ByteReader reader(offset < record.size() ? record : rest);
  reader.seek(offset < record.size() ? offset : offset - record.size());
  return reader.read<uint64_t>();
}

}  // namespace unspool::capture
