#include <linux/capability.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <deque>

#include "base/clock.h"
#include "base/file.h"
#include "capture/backend.h"
#include "perf/perf_rings.h"
#include "perf/perf_weights.h"
#include "stacks/perf_user_state.h"
#include "target/cpus.h"
#include "target/rights.h"

namespace unspool::capture {
namespace {

using unwind::Ending;

// A record can't exceed 64 KiB, and takes this much of the ring however little stack there is.
constexpr uint64_t kMostCopied = 60 * kKiB;
constexpr uint64_t kLeastSamplesInRing = 32;
// Counters that share a register take turns of a few milliseconds.
constexpr uint64_t kTimeOfManyTurns = 50 * kMillisecond;

struct SampleStart {
  perf_event_header header;
  uint64_t id;
  Pid pid;
  Pid tid;
  uint64_t time;
  uint32_t cpu;
  uint32_t reserved;
};

struct ThrottleRecord {
  perf_event_header header;
  uint64_t time;
  uint64_t id;
};

// This is what reading an event's descriptor gives. `lost` is there since Linux 6.0.
struct EventTotals {
  uint64_t value = 0;
  uint64_t enabled = 0;
  uint64_t running = 0;
  uint64_t lost = 0;
};

// One counter's open events, on every CPU.
struct OpenCounter {
  perf::Counter counter;
  perf::PerfWeights weights;
  perf::PerfRings rings;

  EventTotals read_totals() const {
    EventTotals sum;
    for (const int fd : rings.fds()) {
      EventTotals totals;
      if (::read(fd, &totals, sizeof totals) <= 0) continue;
      sum.enabled += totals.enabled;
      sum.running += totals.running;
      sum.lost += totals.lost;
    }
    return sum;
  }
};

bool may_sample_kernel() {
  return target::has_capability(CAP_PERFMON) || target::has_capability(CAP_SYS_ADMIN) ||
         target::perf_event_paranoid() < 2;
}

// Without CAP_IPC_LOCK, all rings together must fit in what the user may lock.
uint64_t size_of_rings(const stacks::Options& options, size_t ring_count) {
  if (options.buffer_bytes != 0) return std::bit_ceil(std::max(options.buffer_bytes, 32 * kKiB));
  uint64_t allowed = 128 * kMiB;
  rlimit locked{};
  if (!target::has_capability(CAP_IPC_LOCK) && getrlimit(RLIMIT_MEMLOCK, &locked) == 0) {
    allowed = std::min<uint64_t>(allowed, locked.rlim_cur);
  }
  return std::bit_floor(std::clamp(allowed / ring_count, 256 * kKiB, 16 * kMiB));
}

// The kernel's copy stops at the first absent page, so one untouched buffer would hide its callers
// from every sample. Reading it maps the shared page of zeros there, which costs the target no
// memory. The bytes are too late for this sample: the thread has run since.
void close_gap(Pid tid, stacks::StackCopy::Gap gap) {
  Bytes unused(gap.size);
  process::read_memory(tid, RuntimeAddress(gap.address), unused);
}

// Has perf sample counters and copy the top of the stack, and walks each copy in user space. It
// needs no BPF. Backend says which threads call it.
class PerfBackend final : public Backend {
 public:
  PerfBackend(triggers::Workspace& workspace, const std::vector<perf::Counter>& counters)
      : workspace_(workspace),
        ring_bytes_(
            size_of_rings(workspace.options, counters.size() * workspace.target.cpus().size())) {
    for (const perf::Counter& counter : counters) {
      perf::PerfWeights weights(counter, std::random_device()());
      perf::PerfRings rings = open(counter, weights.period());
      note_ids(counters_.emplace_back(OpenCounter{counter, std::move(weights), std::move(rings)}));
    }
    if (!may_sample_kernel()) {
      workspace.log.notice("time in the kernel is not sampled without root or CAP_PERFMON");
    }
  }

  std::string_view name() const override { return "perf"; }

  perf::PerfReach reach() const override {
    return workspace_.target.options().is_process_tree() ? perf::PerfReach::threads
                                                         : perf::PerfReach::cpus;
  }

  void start() override {
    for (const OpenCounter& open : counters_) open.rings.enable();
  }

  void stop() override {
    for (const OpenCounter& open : counters_) open.rings.disable();
  }

  void add_cpus(const std::vector<uint32_t>& cpus) override {
    for (OpenCounter& open : counters_) {
      open.rings.add_cpus(workspace_.target.wanted_among(cpus), workspace_.processes.pids());
      note_ids(open);
    }
  }

  std::vector<int> fds() const override {
    std::vector<int> fds;
    for (const OpenCounter& open : counters_) {
      std::ranges::copy(open.rings.fds(), std::back_inserter(fds));
    }
    return fds;
  }

  void read(stacks::Timeline& timeline) override {
    const auto take = [&](ByteSpan record, ByteSpan rest) {
      const uint32_t type = ByteReader(record).read<perf_event_header>().type;
      if (type == PERF_RECORD_LOST) {
        lost_in_records_ += perf::word_at(record, rest, 16);
      } else if (type == PERF_RECORD_SAMPLE) {
        timeline.add(perf::word_at(record, rest, offsetof(SampleStart, time)), *this, record, rest);
      } else if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE) {
        timeline.add(perf::word_at(record, rest, offsetof(ThrottleRecord, time)), *this, record,
                     rest);
      }
    };
    for (OpenCounter& open : counters_) {
      for (auto& [cpu, ring] : open.rings.by_cpu()) ring.read(take);
    }
    if (!timeline.empty()) measure_multiplexing();
  }

  void handle(ByteSpan record) override {
    if (ByteReader(record).read<perf_event_header>().type == PERF_RECORD_SAMPLE) {
      return handle_sample(ByteReader(record));
    }
    const auto change = ByteReader(record).read<ThrottleRecord>();
    perf::PerfWeights& weights = counters_by_id_.at(change.id)->weights;
    if (change.header.type == PERF_RECORD_THROTTLE) {
      weights.on_throttle(change.id, change.time);
    } else {
      weights.on_unthrottle(change.id, change.time);
    }
  }

  // A loss is recorded only with the next record that fits; since Linux 6.0 it can be read as well.
  void on_take(uint64_t /*now*/) override {
    uint64_t lost = 0;
    for (const OpenCounter& open : counters_) lost += counts_losses_ ? open.read_totals().lost : 0;
    lost = std::max({lost, lost_in_records_, reported_lost_});
    workspace_.recorder.add_lost(lost - std::exchange(reported_lost_, lost));
  }

  uint64_t kernel_bytes() const override {
    uint64_t bytes = 0;
    for (const OpenCounter& open : counters_) bytes += open.rings.size() * ring_bytes_;
    return bytes;
  }

 private:
  // A thread has an event for each CPU, and all are enabled while it runs on any. So if some CPUs
  // are left out, time on those CPUs can't be told from time that the counter was not counting.
  void measure_multiplexing() {
    const target::ResolvedTarget& target = workspace_.target;
    const bool is_by_thread = reach() == perf::PerfReach::threads;
    if ((is_by_thread && !target.options().cpus.empty()) || monotonic_ns() < next_measurement_)
      return;
    next_measurement_ = monotonic_ns() + kTimeOfManyTurns;
    for (OpenCounter& open : counters_) {
      if (!open.counter.is_hardware()) continue;
      const EventTotals totals = open.read_totals();
      open.weights.on_times(totals.enabled / (is_by_thread ? open.rings.size() : 1),
                            totals.running);
    }
  }

  void handle_sample(ByteReader body) {
    const auto sample = body.read<SampleStart>();
    OpenCounter& open = *counters_by_id_.at(sample.id);
    const uint64_t period =
        open.counter.period != 0 ? open.weights.period() : body.read<uint64_t>();
    const perf::PerfWeights::Weight weight = open.weights.weigh(sample.id, sample.time, period);
    if (weight.ticks == 0 || !is_wanted(sample)) return;
    const std::vector<uint64_t> kernel_frames = read_kernel_frames(body);
    process::Process& process = workspace_.processes.get(sample.pid);
    stacks::RawStack raw{.tid = sample.tid,
                         .thread_name = thread_name(process, sample.tid),
                         .kernel_frames = kernel_frames,
                         .time = sample.time};
    const stacks::PerfUserState user_state(body, stacks::PerfUserState::kRegisterMask);
    user_state.hand_off(process, raw);
    const stacks::Stack& stack = workspace_.stack_builder.build(process, raw);
    if (stack.ending == Ending::page_absent) close_gap(sample.tid, user_state.copy().gaps.front());
    perf::record_counter_sample(open.counter, stack,
                                {.time = sample.time,
                                 .tid = sample.tid,
                                 .cpu = static_cast<int16_t>(sample.cpu),
                                 .count = weight.ticks,
                                 .value = weight.value},
                                workspace_.recorder);
  }

  perf::PerfRings open(const perf::Counter& counter, uint64_t period) {
    const target::ResolvedTarget& target = workspace_.target;
    perf_event_attr attr = counter.attributes(target.options().include_idle);
    if (counter.period != 0) attr.sample_period = period;
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER;
    // Asked for a fixed period, the kernel would sample every software event instead.
    if (counter.period == 0) attr.sample_type |= PERF_SAMPLE_PERIOD;
    attr.exclude_kernel = attr.exclude_callchain_kernel = !may_sample_kernel();
    attr.exclude_callchain_user = 1;
    attr.sample_regs_user = stacks::PerfUserState::kRegisterMask;
    attr.sample_stack_user = std::clamp(ring_bytes_ / kLeastSamplesInRing, 8 * kKiB, kMostCopied);
    attr.watermark = 1;
    attr.wakeup_watermark = std::min(ring_bytes_ / 8, 512 * kKiB);
    while (true) {
      attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                         (counts_losses_ ? PERF_FORMAT_LOST : 0);
      try {
        return {attr, target, reach(), target.cpus(), counter.name, ring_bytes_};
      } catch (const Error&) {
        if (!std::exchange(counts_losses_, false)) throw;
      }
    }
  }

  void note_ids(OpenCounter& open) {
    for (const auto& [cpu, ring] : open.rings.by_cpu()) {
      for (const UniqueFd& fd : ring.events().fds) counters_by_id_[perf::perf_event_id(fd)] = &open;
    }
  }

  bool is_wanted(const SampleStart& sample) const {
    const Target& target = workspace_.target.options();
    if (sample.pid == 0) return target.include_idle && process::own_pid_namespace() == 0;
    return sample.pid != UINT32_MAX && workspace_.target.wants_thread(sample.pid, sample.tid) &&
           !(target.exclude_self && std::cmp_equal(sample.pid, getpid()));
  }

  // Threads that were running before we began have had no COMM record.
  static std::string_view thread_name(process::Process& process, Pid tid) {
    if (tid == 0) return "swapper";
    if (tid != process.pid && process.scanned_at != 0 && !process.thread_names.contains(tid)) {
      if (std::string name = process::name_of(tid); !name.empty()) process.thread_names[tid] = name;
    }
    return process.name_of(tid);
  }

  static std::vector<uint64_t> read_kernel_frames(ByteReader& body) {
    std::vector<uint64_t> frames;
    for (auto left = body.read<uint64_t>(); left > 0 && body.ok(); --left) {
      const auto address = body.read<uint64_t>();
      if (address < PERF_CONTEXT_MAX) frames.push_back(address);
    }
    return frames;
  }

  triggers::Workspace& workspace_;
  std::deque<OpenCounter> counters_;
  uint64_t ring_bytes_;
  absl::flat_hash_map<uint64_t, OpenCounter*> counters_by_id_;
  uint64_t next_measurement_ = 0;
  bool counts_losses_ = true;
  uint64_t lost_in_records_ = 0;
  uint64_t reported_lost_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_perf_backend(triggers::Workspace& workspace,
                                           const std::vector<perf::Counter>& counters) {
  return std::make_unique<PerfBackend>(workspace, counters);
}

}  // namespace unspool::capture
