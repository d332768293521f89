#include "triggers/waits/wait_trigger.h"

#include <absl/container/flat_hash_map.h>
#include <sys/stat.h>

#include <array>

#include "bpf/wait_abi.h"
#include "profile/markers.h"
#include "triggers/waits/waiting_threads.h"

namespace unspool::triggers {
namespace {

// Indexed by abi::wait_kind.
constexpr std::array kStates{profile::ThreadState::sleeping, profile::ThreadState::waiting_for_io,
                             profile::ThreadState::waiting_for_cpu};

// A part of a wait during which the kind of wait does not change.
struct Span {
  Pid pid = 0;
  Pid tid = 0;
  uint64_t stack = 0;
  uint32_t kind = abi::WAIT_SLEEP;
  uint64_t since = 0;
  uint64_t until = 0;
};

// Records time off the CPU, from the scheduler's tracepoints (bpf/scheduler.h). Short waits arrive
// as tallies, and long waits as records of their own.
//
// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
// The caller's thread takes that lock for on_take().
class WaitTrigger final : public Trigger {
 public:
  explicit WaitTrigger(WaitOptions options) : options_(std::move(options)) {}

  abi::trigger_id id() const override { return abi::TRIGGER_SCHEDULER; }

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    struct stat cgroup{};
    fstat(workspace.target.cgroup_fd(), &cgroup);
    bpf.set_section(".rodata.waits", abi::wait_settings{options_.shortest_ns, options_.longest_ns,
                                                        cgroup.st_ino, options_.wall.period});
    bpf.set_max_entries("waits", workspace.target.options().is_process_tree() ? 32768 : 131072);
    bpf.enable("on_switch");
    bpf.enable("on_wakeup");
    bpf.enable("on_new_thread");
    if (finds_waiting_threads()) bpf.enable("find_waiting_thread");
    return {.named_stacks = true, .tables_in_advance = true};
  }

  void attach() override {
    links_.push_back(bpf_->attach_raw_tracepoint("on_wakeup", "sched_wakeup"));
    links_.push_back(bpf_->attach_raw_tracepoint("on_switch", "sched_switch"));
    links_.push_back(bpf_->attach_raw_tracepoint("on_new_thread", "sched_wakeup_new"));
    if (finds_waiting_threads()) define_stacks_of_waiting_threads(*bpf_, *workspace_);
  }

  void detach() override { links_.clear(); }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    if (occurrence.tag == abi::NO_WAIT) {
      workspace_->recorder.add(stack, occurrence, options_.wall.event,
                               static_cast<int64_t>(occurrence.value));
    } else {
      record(stack, occurrence);
    }
  }

  void on_record(const abi::record_header& header, ByteSpan bytes) override {
    const auto& wait = *reinterpret_cast<const abi::long_wait_record*>(bytes.data());
    if (end({header.pid, header.tid, wait.stack, wait.kind, wait.since, header.time}))
      ++long_waits_;
  }

  uint64_t samples_in_own_records() const override { return long_waits_; }

  void use_held_stacks() override {
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      if (wait.since != 0) workspace_->stacks.keep(wait.stack);
    }
  }

  // Reports the elapsed part of each wait that is still under way, so that a live profile shows a
  // thread that stays blocked. A wait can be reported in parts only if it is sure to pass the
  // limits on length, and to end in a record of its own rather than in a tally.
  void on_take(uint64_t now) override {
    if (links_.empty() || options_.longest_ns != UINT64_MAX) return;
    for (const Span& span : spans_under_way(now)) {
      const stacks::StackPtr stack = stack_of(span);
      if (!stack || now - span.since < abi::LONG_WAIT_NS || span.until != now) continue;
      stacks::Occurrence part = unreported_part(span);
      part.count = 0;
      reported_[{span.tid, span.since}] = now;
      record(*stack, part);
    }
  }

  void finish(uint64_t now) override {
    for (const Span& span : spans_under_way(now)) {
      if (!end(span)) workspace_->recorder.add_lost(1);
    }
  }

 private:
  // Whether to look for threads that were blocked before the capture began. That takes a task
  // iterator, which needs the running kernel's own BTF and can't tell which CPU a thread left.
  bool finds_waiting_threads() const {
    const Target& target = workspace_->target.options();
    return !target.is_command() && target.cpus.empty() && workspace_->options.btf_path.empty();
  }

  std::vector<Span> spans_under_way(uint64_t now) const {
    std::vector<Span> spans;
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      if (wait.since == 0) continue;
      const uint64_t woken = wait.woken != 0 ? std::min(wait.woken, now) : now;
      for (const Span& span : {Span{wait.pid, wait.tid, wait.stack, wait.kind, wait.since, woken},
                               Span{wait.pid, wait.tid, wait.stack, abi::WAIT_CPU, woken, now}}) {
        const uint64_t length = span.until - span.since;
        const bool counts = length >= options_.shortest_ns && length <= options_.longest_ns;
        if (span.since < span.until && counts) spans.push_back(span);
      }
    }
    return spans;
  }

  // Returns null if the span's stack was lost.
  stacks::StackPtr stack_of(const Span& span) const {
    if (span.stack != abi::NO_STACK_YET) return workspace_->stacks.find(span.stack);
    process::Process& process = workspace_->processes.get(span.pid);
    return std::make_shared<const stacks::Stack>(
        stacks::Stack{.pid = span.pid,
                      .process_name = process.name,
                      .thread_name = process.name_of(span.tid),
                      .labels = workspace_->processes.labels_of(process)});
  }

  stacks::Occurrence unreported_part(const Span& span) {
    const auto reported = reported_.extract({span.tid, span.since});
    const uint64_t from = reported ? std::min(reported.mapped(), span.until) : span.since;
    return {.time = from,
            .tid = span.tid,
            .tag = static_cast<uint16_t>(span.kind),
            .value = span.until - from,
            .duration = span.until - from};
  }

  // Records the part of a finished span that is not yet reported. Returns false if its stack was
  // lost.
  bool end(const Span& span) {
    const stacks::Occurrence rest = unreported_part(span);
    const stacks::StackPtr stack = stack_of(span);
    if (stack) record(*stack, rest);
    return stack != nullptr;
  }

  void record(const stacks::Stack& stack, stacks::Occurrence occurrence) {
    for (const profile::EventId event : options_.events) {
      workspace_->recorder.add(stack, occurrence, event, static_cast<int64_t>(occurrence.value),
                               marker_of(kStates.at(occurrence.tag)));
      occurrence.count = 0;  // The wait is one sample, however many events show it.
    }
  }

  WaitOptions options_;
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::vector<UniqueFd> links_;
  uint64_t long_waits_ = 0;
  // The time up to which each unfinished wait has been reported, by its thread and start time.
  absl::flat_hash_map<std::pair<Pid, uint64_t>, uint64_t> reported_;
};

}  // namespace

std::unique_ptr<Trigger> make_wait_trigger(WaitOptions options) {
  return std::make_unique<WaitTrigger>(std::move(options));
}

}  // namespace unspool::triggers
