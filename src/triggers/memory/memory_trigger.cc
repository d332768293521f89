#include "triggers/memory/memory_trigger.h"

#include <sys/sysinfo.h>

#include <bit>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "triggers/memory/heap_book.h"
#include "triggers/memory/preload.h"

namespace unspool::triggers {
namespace {

constexpr uint64_t kMostThreads = 8192;
constexpr uint32_t kBreakpointInterval = 4096;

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

const process::MappedFile* caller_of(const stacks::Stack& stack) {
  return stack.frames.size() > 1 ? stack.frames[1].file : nullptr;
}

// Records the memory events, from the records of bpf/memory.h. AllocatorProbes puts that program
// into the target, Windows bounds its cost, and HeapBook does the sums.
//
// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
// The caller's thread takes that lock for on_take().
class MemoryTrigger final : public Trigger {
 public:
  MemoryTrigger(const MemoryEvents& events, const EventOptions& chosen,
                const stacks::Options& options, Log& log)
      : events_(events),
        interval_(chosen.alloc_interval),
        // A command is run to be measured, and only unbroken breakpoints see what it frees as it
        // ends. Someone who names an interval has asked for every call to be seen.
        is_bounded_(!options.target.is_command() && interval_ == 0),
        sampler_(options.target.is_command() && chosen.preloads
                     ? install_sampler(options, interval_, log)
                     : nullptr),
        search_(options, sampler_, events, log) {}

  abi::trigger_id id() const override { return abi::TRIGGER_MEMORY; }

  void prepare(Launch& launch) override {
    if (sampler_) preload(*sampler_, launch);
  }

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    bpf.set_section(".rodata.memory", settings());
    bpf.set_max_entries("allocator_calls", kMostThreads);
    book_.emplace(workspace, events_, is_bounded_);
    probes_.emplace(bpf, workspace, search_, is_bounded_);
    if (is_bounded_) windows_.emplace(bpf, *probes_, *book_, workspace.log);
    TriggerNeeds needs{.named_stacks = true, .preemptible = true, .tables_in_advance = true};
    if (sampler_) needs.libraries = {sampler_->path()};
    return needs;
  }

  void attach() override {
    // Without overcommit, whether a request fails depends on every other process. A failure then
    // can't be foreseen, so every return must be probed.
    if (overcommit() == Overcommit::never) probe_every_return();
    probes_->attach();
    switches_.is_watched = 1;
    bpf_->store(".data.memory", switches_);
  }

  void detach() override {
    switches_.is_watched = 0;
    bpf_->store(".data.memory", switches_);
    probes_->detach();
  }

  // The program sends its samples in records of its own, since each has an address.
  void on_stack(const stacks::Stack& /*stack*/, const stacks::Occurrence& /*occurrence*/) override {
  }

  void on_record(const abi::record_header& header, ByteSpan bytes) override {
    const auto record = ByteReader(bytes).read<abi::block_record>();
    if (header.kind == abi::RECORD_BUDGET_SPENT) {
      return windows_->on_budget_spent({header.pid, abi::breakpoint_channel(record.address)},
                                       record.origin == abi::FROM_SHUT_BREAKPOINT);
    }
    if (!abi::is_sample(record.change)) return book_->on_change(record);
    const HeapBook::Walk& walk = book_->walk_of(record);
    if (!walk.site) return;
    ++samples_;
    if (record.change == abi::RANGE_MAPPED) {
      const process::MappedFile* mapper = caller_of(*walk.site->stack);
      if (is_allocator(mapper)) return;
      note_runtimes_mappings(record, mapper);
    }
    note_source(record, *walk.site->stack);
    book_->on_sample(record, walk);
  }

  uint64_t samples_in_own_records() const override { return samples_; }

  void on_process(process::ProcessChange change, const process::Process& process) override {
    using process::ProcessChange;
    if (windows_ && (change == ProcessChange::executed || change == ProcessChange::ended)) {
      windows_->forget(process.pid);
    }
    probes_->on_process(change, process);
    book_->on_process(change, process.pid);
  }

  void on_batch_end(uint64_t now) override {
    probes_->on_batch_end(now);
    book_->on_batch_end(now);
    if (switches_.is_watched == 0) return;
    if (windows_) windows_->on_batch_end();
    if (switches_.probes_every_return == 0 && counters().is_memory_short != 0) probe_every_return();
  }

  uint64_t next_batch_due() const override {
    return std::min({probes_->due(), book_->due(), windows_ ? windows_->due() : UINT64_MAX});
  }

  void use_held_stacks() override { book_->drop_unused(); }

  // While the probes are attached, each recording gets a snapshot of the blocks that are live.
  void on_take(uint64_t now) override {
    if (switches_.is_watched != 0) take_snapshot(now, false);
  }

  void finish(uint64_t now) override {
    if (windows_) windows_->finish();
    take_snapshot(now, true);
  }

 private:
  abi::memory_settings settings() const {
    return {
        .most_bytes = most_bytes_in_one_request(),
        // A budget allows so few calls to be seen that none can be spared.
        .interval = interval_ != 0 ? interval_ : (is_bounded_ ? 1 : kBreakpointInterval),
        .page_shift = static_cast<uint8_t>(std::countr_zero(static_cast<unsigned>(getpagesize()))),
        .follows_frees = events_.follows_blocks(),
        .has_budgets = is_bounded_};
  }

  abi::memory_counters counters() const {
    return bpf_->fetch<abi::memory_counters>(".data.memory_counters");
  }

  void probe_every_return() {
    probes_->probe_every_return();
    switches_.probes_every_return = 1;
    bpf_->store(".data.memory", switches_);
  }

  // The blocks in an allocator's own mappings are counted already. Go maps through the C library
  // too, if it is linked to that.
  bool is_allocator(const process::MappedFile* mapper) {
    if (mapper == nullptr || !mapper->elf) return false;
    return search_.find(*mapper).value_or(nullptr) != nullptr || elf::is_go(*mapper->elf);
  }

  void note_runtimes_mappings(const abi::block_record& record, const process::MappedFile* mapper) {
    for (const auto& resident : workspace_->runtimes.in(record.header.pid)) {
      const std::string_view source = resident->instance->describe_mappings(record.size);
      if (!source.empty() && std::to_address(resident->mapping.file) == mapper) {
        workspace_->recorder.add_heap_source(source);
      }
    }
  }

  void note_source(const abi::block_record& record, const stacks::Stack& stack) {
    const bool is_sampled = record.origin == abi::FROM_SAMPLER;
    workspace_->recorder.add_heap_source(!is_sampled ? profile::Heap::kBreakpointSource
                                         : sampler_  ? "the preloaded sampler"
                                                     : "otel_memory probes");
    if (is_sampled || !sampler_ || std::exchange(has_told_of_breakpoints_, true)) return;
    workspace_->log.notice(
        "the sampler can't reach the allocator of {}, so that runs slowly, with breakpoints",
        printable(stack.process_name));
  }

  void take_snapshot(uint64_t now, bool is_last) {
    book_->take_snapshot(now, is_last);
    if (counters().lost_changes == 0) return;
    workspace_->log.warn("some frees were lost, so leaks may show freed blocks: raise --buffer");
  }

  MemoryEvents events_;
  uint32_t interval_;
  bool is_bounded_;
  elf::FilePtr sampler_;  // Null unless it is preloaded.
  AllocatorSearch search_;
  abi::memory_switches switches_{};
  uint64_t samples_ = 0;
  bool has_told_of_breakpoints_ = false;
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<HeapBook> book_;
  std::optional<AllocatorProbes> probes_;
  std::optional<Windows> windows_;
};

}  // namespace

std::unique_ptr<Trigger> make_memory_trigger(const MemoryEvents& events, const EventOptions& chosen,
                                             const stacks::Options& options, Log& log) {
  // Part-time breakpoints would miss most calls, and make the others the slow ones.
  if (!chosen.during.empty() && !options.target.is_command() && chosen.alloc_interval == 0) {
    throw Error(ErrorKind::usage,
                "--during must see every allocation, which slows a running process")
        .with_remedy(
            "launch the program with -- COMMAND, or accept that with --alloc-interval 64K");
  }
  return std::make_unique<MemoryTrigger>(events, chosen, options, log);
}

}  // namespace unspool::triggers
