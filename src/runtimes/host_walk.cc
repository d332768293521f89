#include "runtimes/host_walk.h"

#include <algorithm>
#include <bit>

#include "bpf/runtimes/steps.h"
#include "unwind/shared_step.h"

namespace unspool::runtimes {

// Connects the hooks to one thread's memory, and to the table of its process's functions.
class HostWalk::State final : public abi::host_walk {
 public:
  explicit State(const process::System& system) : system_(system) {}

  bool read(void* out, uint64_t size, uint64_t address) override {
    return system_.read_memory(tid, RuntimeAddress(address), {static_cast<uint8_t*>(out), size}) ==
           size;
  }

  void on_text(uint64_t piece_size) override {
    listing->add_text(reader_, text, ByteSpan(piece).first(piece_size));
  }

  bool may_be_code(uint64_t address) override {
    return machine->code_at(RuntimeAddress(address)).kind != unwind::MappedCode::Kind::unmapped;
  }

  process::Pid tid = 0;
  unwind::Machine* machine = nullptr;  // For the unwind hook.
  Resident* listing = nullptr;         // The runtime whose frames are being listed.

 private:
  const process::System& system_;
  DescriptionReader reader_;
};

HostWalk::HostWalk(const process::System& system) : system_(system) {}
HostWalk::~HostWalk() = default;

HostWalk::State& HostWalk::begin(const Resident& resident, const WalkedThread& thread) {
  if (!state_) state_ = std::make_unique<State>(system_);
  State& walk = *state_;
  walk.tid = thread.tid;
  walk.hooks = resident.build->listed->hooks;
  walk.runtime = resident.published.value_or(abi::runtime{});
  walk.thread_pointer = thread.thread_pointer;
  walk.stack_pointer = thread.stack_pointer;
  walk.frame_count = 0;
  return walk;
}

abi::walk_outcome HostWalk::step(const Resident& resident, const process::Mapping& mapping,
                                 const WalkedThread& thread, size_t index,
                                 unwind::Registers& registers, unwind::Machine& machine,
                                 Findings& findings) {
  constexpr size_t kMostKeptRules = 50'000;
  const std::tuple place(resident.functions.generation(), mapping.version,
                         registers.lookup_address().value);
  const auto kept = kept_rules_.find(place);
  State& walk = begin(resident, thread);
  walk.machine = &machine;
  walk.native_frames = index;
  walk.lasting_rule = 0;
  const abi::walk_outcome outcome = unwind::take_shared_step(
      registers, machine, [&](abi::unwind_state* frame, abi::stack_reader* reader) {
        if (kept != kept_rules_.end()) return abi::step(frame, reader, kept->second);
        walk.unwinding = {&walk, frame, reader};
        return walk.hooks.unwind(&walk, frame, reader);
      });
  if (walk.lasting_rule != 0) {
    if (kept_rules_.size() >= kMostKeptRules) kept_rules_.clear();
    kept_rules_.emplace(place, std::bit_cast<abi::rule>(walk.lasting_rule));
  }
  if (walk.frame_count != 0) findings.notes.push_back(walk.frames[0]);
  return outcome;
}

FrameList HostWalk::list_frames(Resident& resident, const WalkedThread& thread,
                                std::span<const uint32_t> frame_ends) {
  State& walk = begin(resident, thread);
  walk.listing = &resident;
  walk.described.clear();
  walk.key_seed = resident.functions.generation();
  walk.native_frames = std::min(frame_ends.size(), std::size(walk.ends));
  std::ranges::copy(frame_ends.first(walk.native_frames), std::begin(walk.ends));
  abi::frame_list list{};
  abi::list_frames(&walk, &walk, &list);
  return FrameList::of(list, std::span(walk.frames).first(list.frames));
}

ByteSpan HostWalk::list_labels(const Resident& resident, const WalkedThread& thread,
                               const abi::registers& registers, uint64_t task) {
  State& walk = begin(resident, thread);
  abi::unwind_state frame{registers};
  walk.unwinding = {&walk, &frame};
  walk.task = task;
  walk.context_size = 0;
  abi::list_labels(&walk, &walk);
  walk.unwinding = {};
  return {reinterpret_cast<const uint8_t*>(walk.pieces), walk.context_size};
}

}  // namespace unspool::runtimes
