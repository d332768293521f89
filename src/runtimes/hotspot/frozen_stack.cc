#include "runtimes/hotspot/frozen_stack.h"

#include "base/clock.h"
#include "bpf/runtimes/list.h"

namespace unspool::runtimes::hotspot {
namespace {

class SnapshotWalk final : public abi::host_walk {
 public:
  explicit SnapshotWalk(Snapshot& snapshot) : snapshot_(snapshot) {}

  bool read(void* out, uint64_t size, uint64_t address) override {
    snapshot_.read(address, {static_cast<uint8_t*>(out), size});
    return true;
  }
  void on_text(uint64_t /*piece_size*/) override {}

 private:
  Snapshot& snapshot_;
};

}  // namespace

TaskStack walk_frozen_stack(Jvm& jvm, Snapshot& snapshot, uint64_t tail) {
  const auto walk = std::make_unique<SnapshotWalk>(snapshot);
  walk->runtime.kind = abi::RUNTIME_hotspot;
  std::ranges::copy(Layout::of(jvm.layout, false).words, std::begin(walk->runtime.layout));
  abi::unwind_state frame{};
  abi::stack_reader reader{
      [&](uint64_t address) { return std::optional(snapshot.pointer(address)); }};
  walk->unwinding = {walk.get(), &frame, &reader};

  TaskStack stack{.ending = unwind::Ending::between_frames};
  if (abi::hotspot_enter_chunk(walk.get(), tail) == 0) return stack;
  abi::hotspot_end_step(&frame, abi::hotspot_cursor_of(walk.get()), true);
  const uint64_t now = monotonic_ns();
  // Past the outermost frame, the walker goes on to the stub that would thaw more.
  for (const uint64_t& pc = frame.registers.value[abi::PC_REGISTER];
       !abi::hotspot_is_thaw_stub(&jvm.layout, pc);) {
    if (stack.frames.size() == abi::MAX_RUNTIME_FRAMES) {
      stack.ending = unwind::Ending::too_deep;
      return stack;
    }
    const uint64_t call = pc - 1;
    walk->frame_count = 0;
    if (abi::hotspot_unwind(walk.get(), &frame, &reader) != abi::WALK_GOES_ON) return stack;
    CodeFrame named = jvm.identify(call, walk->frames[0], now);
    if (!named.code) return stack;
    stack.frames.push_back(std::move(named));
  }
  stack.ending = unwind::Ending::complete;
  return stack;
}

uint64_t hash_frozen_stack(const Jvm& jvm, Snapshot& snapshot, uint64_t tail) {
  constexpr int kMostChunks = 64;
  constexpr uint32_t kMostWords = 1 << 17;
  const abi::hotspot_layout& layout = jvm.layout;
  uint64_t hash = 0;
  uint64_t chunk = jvm.heap.reference_at(snapshot, tail);
  for (int count = 0; chunk != 0 && count < kMostChunks; ++count) {
    const uint64_t top = snapshot.number<uint32_t>(chunk + layout.chunk_sp);
    const uint64_t words = snapshot.number<uint32_t>(chunk + layout.chunk_bottom) - top;
    // The innermost frame's return address and frame pointer lie just beyond it.
    if (words < kMostWords) {
      hash = absl::HashOf(
          hash, snapshot.bytes(chunk + layout.chunk_stack + (8 * top) - 16, 8 * (words + 2)));
    }
    chunk = jvm.heap.reference_at(snapshot, chunk + layout.chunk_parent);
  }
  return hash;
}

}  // namespace unspool::runtimes::hotspot
