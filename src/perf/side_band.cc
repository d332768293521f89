#include "perf/side_band.h"

#include <sys/sysmacros.h>

#include <climits>

#include "base/clock.h"
#include "base/units.h"
#include "target/cpus.h"

namespace unspool::perf {
namespace {

// About 2,000 records. More would leave a user without root less for samples.
constexpr uint64_t kRingBytes = 256 * kKiB;
constexpr uint64_t kLargestRecord = PATH_MAX + 128;

struct ThreadIds {
  Pid pid;
  Pid tid;
};

struct TaskRecord {
  Pid pid;
  Pid parent;
  Pid tid;
  Pid parent_tid;
};

struct LostRecord {
  perf_event_header header;
  uint64_t id = 0;
  uint64_t count = 0;
  uint64_t time = 0;  // By then the ring had room again.
};

struct MappingRecord {
  ThreadIds ids;
  uint64_t start;
  uint64_t size;
  uint64_t offset;
  uint32_t major;
  uint32_t minor;
  uint64_t inode;
  uint64_t inode_generation;
  uint32_t protection;
  uint32_t flags;
};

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
                   process::ProcessTable& processes, Log& log)
    : processes_(processes),
      log_(log),
      // Whatever --cpu says, since a process may map on one CPU what it runs on another.
      rings_(process_events(), target, reach, target::online_cpus(), "process events", kRingBytes) {
  rings_.enable();
}

void SideBand::add_cpus(const std::vector<uint32_t>& cpus) {
  // Until now, what processes did on those CPUs left no record.
  processes_.on_records_lost(monotonic_ns());
  rings_.add_cpus(cpus, processes_.pids());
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
      const LostRecord lost{.header = {.type = PERF_RECORD_LOST}, .time = monotonic_ns()};
      for (const uint64_t end_of_gap : {time, lost.time}) {
        timeline.add(end_of_gap, *this, {reinterpret_cast<const uint8_t*>(&lost), sizeof lost});
      }
    }
  }
}

void SideBand::handle(ByteSpan record) {
  ByteReader body(record);
  const auto header = body.read<perf_event_header>();
  if (header.type == PERF_RECORD_MMAP2) {
    handle_mapping(body);
  } else if (header.type == PERF_RECORD_COMM) {
    const auto ids = body.read<ThreadIds>();
    processes_.on_rename(ids.pid, ids.tid, std::string(body.c_string()),
                         (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
  } else if (header.type == PERF_RECORD_FORK) {
    const auto task = body.read<TaskRecord>();
    processes_.on_fork(task.parent, task.parent_tid, task.pid, task.tid);
  } else if (header.type == PERF_RECORD_EXIT) {
    const auto task = body.read<TaskRecord>();
    processes_.on_exit(task.pid, task.tid);
  } else if (header.type == PERF_RECORD_LOST) {
    log_.verbose("process events were lost; reading /proc again");
    processes_.on_records_lost(ByteReader(record).read<LostRecord>().time);
  }
}

void SideBand::handle_mapping(ByteReader& body) {
  const auto mapping = body.read<MappingRecord>();
  processes_.on_map(mapping.ids.pid, mapping.ids.tid,
                    {.start = RuntimeAddress(mapping.start),
                     .end = RuntimeAddress(mapping.start + mapping.size),
                     .offset = FileOffset(mapping.offset),
                     .device = makedev(mapping.major, mapping.minor),
                     .inode = mapping.inode,
                     .executable = (mapping.protection & PROT_EXEC) != 0,
                     .path = std::string(process::without_deleted_mark(body.c_string())),
                     .generation = static_cast<uint32_t>(mapping.inode_generation)});
}

}  // namespace unspool::perf
