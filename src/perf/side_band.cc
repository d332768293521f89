#include "perf/side_band.h"

#include <climits>

#include "base/clock.h"
#include "base/units.h"
#include "stacks/process_records.h"
#include "target/cpus.h"

namespace unspool::perf {
namespace {

// This holds about 2,000 records. A user without root may lock little memory, and samples need
// most.
constexpr uint64_t kRingBytes = 256 * kKiB;
constexpr uint64_t kLargestRecord = PATH_MAX + 128;

perf_event_attr process_events() {
  perf_event_attr attr = new_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attr.exclude_kernel = 1;
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  attr.sample_id_all = 1;
  attr.sample_type = PERF_SAMPLE_TIME;
  // Wake for every record: a file must be opened before its process is gone.
  attr.watermark = 1;
  attr.wakeup_watermark = 1;
  return attr;
}

}  // namespace

SideBand::SideBand(const target::ResolvedTarget& target, PerfReach reach,
                   stacks::Assembly& assembly)
    : assembly_(assembly),
      // Every CPU is watched whatever --cpu says, since a process may map on one CPU what it runs
      // on another.
      rings_(process_events(), target, reach, target::online_cpus(), "process events", kRingBytes) {
  rings_.enable();
}

void SideBand::add_cpus(const std::vector<uint32_t>& cpus) {
  // Until now, what processes did on those CPUs left no record.
  assembly_.processes.on_records_lost(monotonic_ns());
  rings_.add_cpus(cpus, assembly_.processes.pids());
}

uint64_t SideBand::kernel_bytes() const { return rings_.size() * kRingBytes; }

void SideBand::read(stacks::Timeline& timeline) {
  for (auto& [cpu, ring] : rings_.by_cpu()) {
    uint64_t time = 0;
    const uint64_t room = ring.read([&](ByteSpan record, ByteSpan rest) {
      time = word_at(record, rest, record.size() + rest.size() - sizeof time);
      timeline.add(time, *this, record, rest);
    });
    // The kernel tells of a loss only along with the next record, which may be the exit.
    if (room < kLargestRecord) {
      const stacks::LostRecord lost{.header = {.type = PERF_RECORD_LOST}, .time = monotonic_ns()};
      for (const uint64_t end_of_gap : {time, lost.time}) {
        timeline.add(end_of_gap, *this, {reinterpret_cast<const uint8_t*>(&lost), sizeof lost});
      }
    }
  }
}

void SideBand::handle(ByteSpan record) { stacks::handle_process_record(record, assembly_); }

}  // namespace unspool::perf
