#include "triggers/waits/off_cpu.h"

#include <absl/container/flat_hash_map.h>

#include "triggers/waits/task_sampler.h"

namespace unspool::triggers {
namespace {

// Shorter waits are summed in the kernel. Who woke whom is worth seeing in more detail.
constexpr uint64_t kLongWait = 10 * kMillisecond;
constexpr uint64_t kLongWaitWithWaker = kMillisecond;

// A part of a wait during which the kind of wait does not change.
struct Span {
  Pid pid = 0;
  Pid tid = 0;
  uint64_t stack = 0;
  uint32_t kind = abi::WAIT_SLEEP;
  uint64_t since = 0;
  uint64_t until = 0;
  uint64_t cause = 0;
  Pid cause_tid = 0;
};

// Short waits arrive as tallies, and long waits as records of their own.
class OffCpu final : public ClockedWaitUse {
 public:
  explicit OffCpu(OffCpuOptions options) : options_(std::move(options)) {}

  void configure(abi::wait_settings& settings, const kernel::BpfObject& bpf,
                 Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    settings.shortest = options_.shortest_ns;
    settings.longest = options_.longest_ns;
    settings.long_wait = options_.names_wakers ? kLongWaitWithWaker : kLongWait;
    settings.wall_period = options_.walls.empty() ? 0 : options_.clock_period;
    settings.counts_waits = true;
    settings.names_wakers = options_.names_wakers;
    // A parked task belongs to no thread and no CPU.
    const bool is_narrowed =
        !workspace.target.threads().empty() || !workspace.target.options().cpus.empty();
    if (options_.shows_tasks && !is_narrowed) {
      tasks_.emplace(workspace, bpf, options_, std::bind_front(&OffCpu::add_wait, this));
    }
  }

  void on_tick(const stacks::Stack& stack, const stacks::Occurrence& occurrence,
               bool is_counted) override {
    stacks::Occurrence tick = occurrence;
    if (is_counted) tick.count = 0;
    add_running_time(stack, tick);
  }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    if (occurrence.tag == abi::NO_WAIT) return add_running_time(stack, occurrence);
    add_threads_wait(stack, occurrence);
  }

  void on_record(const abi::record_header& header, ByteSpan record) override {
    if (header.kind != abi::RECORD_LONG_WAIT) return;
    const auto wait = ByteReader(record).read<abi::long_wait_record>();
    const Span span{header.pid, header.tid,  wait.stack, wait.kind,
                    wait.since, header.time, wait.cause, wait.cause_tid};
    if (end(span)) ++long_waits_;
  }

  uint64_t samples_in_own_records() const override { return long_waits_; }

  void on_batch_end(uint64_t /*now*/) override {
    if (tasks_) tasks_->sample_if_due();
  }

  uint64_t next_batch_due() const override { return tasks_ ? tasks_->due() : UINT64_MAX; }

  // Reports the elapsed part of each wait that is still under way, so that a live profile shows a
  // thread that stays blocked. A wait can be reported in parts only if it is sure to pass the
  // limits on length, and to end in a record of its own rather than in a tally.
  void on_take(uint64_t now) override {
    if (options_.longest_ns != UINT64_MAX) return;
    if (tasks_) tasks_->report_parts();
    for (const Span& span : spans_under_way(now)) {
      const stacks::StackPtr stack = stack_of(span);
      if (!stack || now - span.since < kLongWait || span.until != now) continue;
      stacks::Occurrence part = unreported_part(span);
      part.count = 0;
      reported_[{span.tid, span.since}] = now;
      add_threads_wait(*stack, part);
    }
  }

  void finish(uint64_t now) override {
    for (const Span& span : spans_under_way(now)) {
      if (!end(span)) workspace_->recorder.add_lost(1);
    }
    if (tasks_) tasks_->finish(now);
  }

 private:
  std::vector<Span> spans_under_way(uint64_t now) const {
    std::vector<Span> spans;
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      if (wait.since == 0) continue;
      const uint64_t woken = wait.woken != 0 ? std::min(wait.woken, now) : now;
      for (const Span& span : {Span{wait.pid, wait.tid, wait.stack, wait.kind, wait.since, woken},
                               Span{wait.pid, wait.tid, wait.stack, abi::WAIT_CPU, woken, now}}) {
        if (span.since < span.until && options_.counts(span.until - span.since)) {
          spans.push_back(span);
        }
      }
    }
    return spans;
  }

  // Returns null if the span's stack was lost.
  stacks::StackPtr stack_of(const Span& span) const {
    if (span.stack != abi::NO_STACK_YET) return workspace_->stacks.find(span.stack);
    return std::make_shared<const stacks::Stack>(empty_stack(*workspace_, span.pid, span.tid));
  }

  stacks::Occurrence unreported_part(const Span& span) {
    const auto reported = reported_.extract({span.tid, span.since});
    const uint64_t from = reported ? std::min(reported.mapped(), span.until) : span.since;
    return {.time = from,
            .tid = span.tid,
            .tag = static_cast<uint16_t>(span.kind),
            .value = span.until - from,
            .duration = span.until - from,
            .context = workspace_->stacks.find_context(span.stack),
            .cause = workspace_->stacks.find(span.cause),
            .cause_tid = span.cause_tid};
  }

  // Records the part of a finished span that is not yet reported. Returns false if its stack was
  // lost.
  bool end(const Span& span) {
    const stacks::Occurrence rest = unreported_part(span);
    const stacks::StackPtr stack = stack_of(span);
    if (stack) add_threads_wait(*stack, rest);
    return stack != nullptr;
  }

  void add_running_time(const stacks::Stack& stack, stacks::Occurrence occurrence) {
    const auto task = tasks_ ? tasks_->as_task(stack) : std::nullopt;
    for (const profile::EventId event : options_.walls) {
      workspace_->recorder.add(task ? *task : stack, occurrence, event,
                               static_cast<int64_t>(occurrence.value));
      occurrence.count = 0;
    }
  }

  void add_threads_wait(const stacks::Stack& stack, const stacks::Occurrence& occurrence) {
    if (!tasks_) return add_wait(stack, occurrence);
    if (tasks_->is_idle(stack)) return;
    const std::optional<stacks::Stack> task = tasks_->as_task(stack);
    add_wait(task ? *task : stack, occurrence);
  }

  void add_wait(const stacks::Stack& stack, stacks::Occurrence occurrence) {
    for (const profile::EventId event : options_.events) {
      workspace_->recorder.add(stack, occurrence, event, static_cast<int64_t>(occurrence.value),
                               marker_of(kStatesOfWaits.at(occurrence.tag)));
      occurrence.count = 0;  // The wait is one sample, however many events show it.
    }
  }

  OffCpuOptions options_;
  const kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<TaskSampler> tasks_;
  uint64_t long_waits_ = 0;
  // The time up to which each unfinished wait has been reported, by its thread and start time.
  absl::flat_hash_map<std::pair<Pid, uint64_t>, uint64_t> reported_;
};

}  // namespace

std::unique_ptr<ClockedWaitUse> make_off_cpu(OffCpuOptions options) {
  return std::make_unique<OffCpu>(std::move(options));
}

}  // namespace unspool::triggers
