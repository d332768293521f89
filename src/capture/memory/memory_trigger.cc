#include "capture/memory/memory_trigger.h"

#include <bpf/bpf.h>

#include "bpf/memory_abi.h"
#include "capture/memory/allocators.h"

namespace unspool::capture {
namespace {

constexpr uint64_t kMostLiveBlocks = 262144;

class MemoryTrigger final : public Trigger {
 public:
  MemoryTrigger(const MemoryOptions& options, std::vector<UprobePoint> points)
      : options_(options), points_(std::move(points)) {}

  abi::trigger_id id() const override { return abi::TRIGGER_MEMORY; }

  TriggerNeeds configure(BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    bpf.set_section(".rodata.memory",
                    abi::memory_settings{options_.interval, options_.allocations.has_value(),
                                         options_.leaks.has_value()});
    bpf.set_max_entries("allocator_calls", 16384);
    if (options_.leaks) bpf.set_max_entries("live_blocks", kMostLiveBlocks);
    uprobes_.emplace(bpf, workspace, "on_allocator", points_);
    return {.named_stacks = true, .preemptible = true, .tables_in_advance = true};
  }

  void attach() override {
    uprobes_->attach();
    set_watched(1);
  }

  void detach() override {
    set_watched(0);
    uprobes_->detach();
  }

  void on_stack(const Stack& stack, const Occurrence& occurrence) override {
    workspace_->recorder.add(stack, occurrence, options_.allocations.value(),
                             static_cast<int64_t>(occurrence.value));
  }

  void on_process(process::ProcessChange change, const process::Process& process) override {
    uprobes_->on_process(change, process);
  }

  void on_batch_end(uint64_t now) override { uprobes_->on_batch_end(now); }

  void use_held_stacks() override {
    if (!options_.leaks) return;
    for (const auto& [key, block] : bpf_->entries<abi::block_key, abi::live_block>("live_blocks")) {
      workspace_->stacks.find(block.stack);
    }
  }

  void finish(uint64_t /*now*/) override {
    if (!options_.leaks) return;
    const auto blocks = bpf_->entries<abi::block_key, abi::live_block>("live_blocks");
    for (const auto& [key, block] : blocks) {
      if (const StackPtr stack = workspace_->stacks.find(block.stack)) {
        workspace_->recorder.add(*stack, {.time = block.time, .tid = block.tid}, *options_.leaks,
                                 static_cast<int64_t>(block.bytes));
      } else {
        workspace_->recorder.add_lost(1);
      }
    }
    if (blocks.size() > kMostLiveBlocks * 9 / 10) {
      workspace_->log.warn("leaks can follow only {} blocks: raise --alloc-interval",
                           format_count(kMostLiveBlocks));
    }
  }

 private:
  void set_watched(uint32_t watched) const { bpf_->store(".data.memory", watched); }

  MemoryOptions options_;
  std::vector<UprobePoint> points_;
  BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<Uprobes> uprobes_;
};

}  // namespace

std::unique_ptr<Trigger> make_memory_trigger(const MemoryOptions& memory, const Options& options,
                                             Log& log) {
  return std::make_unique<MemoryTrigger>(
      memory, find_allocator_points(options, memory.leaks.has_value(), log));
}

}  // namespace unspool::capture
