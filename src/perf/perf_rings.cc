#include "perf/perf_rings.h"

#include <sys/ioctl.h>

#include <atomic>
#include <bit>

#include "base/error.h"

namespace unspool::perf {

PerfRing::PerfRing(PerfEvents events, uint64_t bytes) : events_(std::move(events)) {
  const auto page = static_cast<uint64_t>(getpagesize());
  const int owner = events_.fds.front().get();
  for (bytes = std::bit_floor(std::max(bytes, page)); !map_; bytes /= 2) {
    map_ = MemoryMap(owner, page + bytes, PROT_READ | PROT_WRITE);
    if (!map_ && bytes <= 16 * page) {
      throw Error::from_errno("can't map a perf ring").with_remedy("raise 'ulimit -l'");
    }
  }
  for (const UniqueFd& fd : std::span(events_.fds).subspan(1)) {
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

PerfRings::PerfRings(const perf_event_attr& attr, const target::ResolvedTarget& target,
                     PerfReach reach, const std::vector<uint32_t>& cpus, std::string name,
                     uint64_t ring_bytes)
    : attr_(attr), target_(target), reach_(reach), name_(std::move(name)), ring_bytes_(ring_bytes) {
  const auto processes = reach == PerfReach::threads ? target.processes() : std::vector<Pid>();
  for (PerfEvents& on_cpu : open_perf_events(attr_, target_, reach_, cpus, name_, processes)) {
    const uint32_t cpu = on_cpu.cpu;
    rings_.try_emplace(cpu, std::move(on_cpu), ring_bytes_);
  }
  if (rings_.empty()) throw Error(ErrorKind::not_found, "the target has already exited");
}

void PerfRings::enable() const {
  if (reach_ == PerfReach::threads && target_.child() != nullptr) return;
  for (const auto& [cpu, ring] : rings_) ring.events().enable();
}

void PerfRings::disable() const {
  for (const auto& [cpu, ring] : rings_) ring.events().disable();
}

void PerfRings::add_cpus(std::vector<uint32_t> cpus, std::span<const Pid> processes) {
  // An event on a thread survives while its CPU is offline, so a CPU that has a ring keeps it.
  if (reach_ == PerfReach::threads) {
    std::erase_if(cpus, [this](uint32_t cpu) { return rings_.contains(cpu); });
  }
  for (PerfEvents& on_cpu : open_perf_events(attr_, target_, reach_, cpus, name_, processes)) {
    const uint32_t cpu = on_cpu.cpu;
    rings_.erase(cpu);
    rings_.try_emplace(cpu, std::move(on_cpu), ring_bytes_).first->second.events().enable();
  }
}

std::vector<int> PerfRings::fds() const {
  std::vector<int> fds;
  for (const auto& [cpu, ring] : rings_) {
    for (const UniqueFd& fd : ring.events().fds) fds.push_back(fd.get());
  }
  return fds;
}

uint64_t word_at(ByteSpan record, ByteSpan rest, size_t offset) {
  ByteReader reader(offset < record.size() ? record : rest);
  reader.seek(offset < record.size() ? offset : offset - record.size());
  return reader.read<uint64_t>();
}

}  // namespace unspool::perf
