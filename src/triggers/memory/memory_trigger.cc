#include "triggers/memory/memory_trigger.h"

#include <sys/sysinfo.h>

#include <bit>

#include "base/file.h"
#include "base/text.h"
#include "bpf/memory_abi.h"
#include "triggers/memory/allocator_search.h"
#include "triggers/memory/live_blocks.h"
#include "triggers/probes/uprobes.h"

namespace unspool::triggers {
namespace {

constexpr uint64_t kMostLiveBlocks = 262144;
constexpr uint64_t kMostLiveHeaps = 16384;
constexpr uint64_t kMostThreads = 16384;
// The room for points in allocators that are found after the start. An allocator takes from 30 to
// 300 points.
constexpr size_t kMostLaterPoints = 8192;

// The values of vm.overcommit_memory.
enum class Overcommit : uint8_t { within_reason, always, never };

Overcommit overcommit() {
  return static_cast<Overcommit>(try_read_number("/proc/sys/vm/overcommit_memory").value_or(0));
}

uint64_t most_bytes_in_one_request() {
  struct sysinfo machine{};
  if (overcommit() == Overcommit::always || sysinfo(&machine) != 0) return UINT64_MAX;
  return (machine.totalram + machine.totalswap) * machine.mem_unit;
}

// Records `alloc` and `leaks`, from uprobes on the target's allocators (bpf/memory.h).
//
// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
// The caller's thread takes that lock for on_take().
class MemoryTrigger final : public Trigger {
 public:
  MemoryTrigger(const MemoryOptions& memory, const stacks::Options& options, Log& log)
      : options_(memory), search_(options, memory.leaks.has_value(), log) {}

  abi::trigger_id id() const override { return abi::TRIGGER_MEMORY; }

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    const auto page_shift = std::countr_zero(static_cast<unsigned>(getpagesize()));
    bpf.set_section(".rodata.memory",
                    abi::memory_settings{.most_bytes = most_bytes_in_one_request(),
                                         .interval = options_.interval,
                                         .page_shift = static_cast<uint8_t>(page_shift),
                                         .counts_allocations = options_.allocations.has_value(),
                                         .keeps_live_blocks = options_.leaks.has_value()});
    bpf.set_max_entries("allocator_calls", kMostThreads);
    if (options_.leaks) {
      bpf.set_max_entries("live_blocks", kMostLiveBlocks);
      bpf.set_max_entries("live_heaps", kMostLiveHeaps);
    }
    uprobes_.emplace(bpf, workspace, "on_allocator",
                     search_.expected().always.size() + kMostLaterPoints);
    return {.named_stacks = true, .preemptible = true, .tables_in_advance = true};
  }

  void attach() override {
    uprobes_->attach(search_.expected().always);
    spared_returns_ = search_.expected().when_memory_is_short;
    // Without overcommit, whether a request fails depends on every other process. A failure then
    // can't be foreseen, so every return must be probed.
    if (overcommit() == Overcommit::never) probe_every_return();
    switches_.is_watched = 1;
    bpf_->store(".data.memory", switches_);
    // When the target is the whole machine, look up every process now. Otherwise we would never
    // notice a process that calls only an allocator of its own.
    if (!workspace_->options.target.all) return;
    for (const Pid pid : workspace_->target.processes()) workspace_->processes.get(pid);
  }

  void detach() override {
    switches_.is_watched = 0;
    bpf_->store(".data.memory", switches_);
    uprobes_->detach();
  }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    workspace_->recorder.add(stack, occurrence, options_.allocations.value(),
                             static_cast<int64_t>(occurrence.value));
  }

  void on_process(process::ProcessChange change, const process::Process& process) override {
    using process::ProcessChange;
    uprobes_->on_process(change, process);
    if (change == ProcessChange::code_added || change == ProcessChange::code_replaced) {
      search_.consider(process);
    }
  }

  void on_batch_end(uint64_t now) override {
    uprobes_->on_batch_end(now);
    add_allocators(search_.take_found());
    if (!spared_returns_.empty() && counters().is_memory_short != 0) probe_every_return();
  }

  void use_held_stacks() override {
    if (!options_.leaks) return;
    for (const auto& [key, block] : bpf_->entries<abi::block_key, abi::live_block>("live_blocks")) {
      workspace_->stacks.keep(block.stack);
    }
  }

  // While the probes are attached, each recording gets a snapshot of the blocks that are live.
  void on_take(uint64_t /*now*/) override {
    if (!options_.leaks || switches_.is_watched == 0) return;
    add_live_blocks(*options_.leaks, false);
    report_unfollowed_blocks();
  }

  void finish(uint64_t /*now*/) override {
    if (!options_.leaks) return;
    add_live_blocks(*options_.leaks, true);
    report_unfollowed_blocks();
  }

 private:
  abi::memory_counters counters() const {
    return bpf_->fetch<abi::memory_counters>(".data.memory_counters");
  }

  // One bad file must not end the recording.
  void try_to_add(const std::vector<UprobePoint>& points) {
    try {
      if (!points.empty()) uprobes_->add(points);
    } catch (const Error& error) {
      workspace_->log.warn("an allocator goes uncounted: {}", error.what());
    }
  }

  void probe_every_return() {
    try_to_add(std::exchange(spared_returns_, {}));
    switches_.probes_every_return = 1;
    bpf_->store(".data.memory", switches_);
  }

  void add_allocators(const AllocatorPoints& found) {
    if (found.always.empty()) return;
    std::ranges::copy(found.when_memory_is_short, std::back_inserter(spared_returns_));
    if (switches_.probes_every_return != 0) probe_every_return();
    try_to_add(found.always);
    if (workspace_->options.target.all) return;
    for (const UprobePoint& point : found.always) {
      workspace_->log.notice("the allocator in {} was probed a moment after it was first loaded",
                             printable(point.file->path()));
    }
  }

  void report_unfollowed_blocks() {
    const uint64_t unfollowed = counters().unfollowed_blocks;
    if (unfollowed == reported_unfollowed_) return;
    workspace_->recorder.add_lost_blocks(unfollowed -
                                         std::exchange(reported_unfollowed_, unfollowed));
    workspace_->log.warn(
        "leaks can follow only {} blocks at once, and left some out: raise --alloc-interval",
        format_count(kMostLiveBlocks));
  }

  // A block may appear in many snapshots, so it counts as a sample only in the last one.
  void add_live_blocks(profile::EventId event, bool is_last) {
    for (const auto& [key, blocks] : sum_live_blocks(*bpf_)) {
      const stacks::StackPtr stack = workspace_->stacks.find(key);
      const auto bytes = static_cast<int64_t>(blocks.value);
      if (stack && is_last) {
        workspace_->recorder.add(*stack, blocks, event, bytes);
      } else if (stack) {
        workspace_->recorder.add_uncounted(*stack, blocks, event, bytes);
      } else if (is_last) {
        workspace_->recorder.add_lost(blocks.count);
      }
    }
  }

  MemoryOptions options_;
  AllocatorSearch search_;
  std::vector<UprobePoint> spared_returns_;
  abi::memory_switches switches_{};
  uint64_t reported_unfollowed_ = 0;
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<Uprobes> uprobes_;
};

}  // namespace

std::unique_ptr<Trigger> make_memory_trigger(const MemoryOptions& memory,
                                             const stacks::Options& options, Log& log) {
  return std::make_unique<MemoryTrigger>(memory, options, log);
}

}  // namespace unspool::triggers
