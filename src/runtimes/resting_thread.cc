#include "runtimes/resting_thread.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <memory>

// NOLINTBEGIN: what the walkers expect of BPF C.
#define INLINE static inline
#define VERIFIED_ONCE static inline
#define OPAQUE(value) static_cast<void>(value)

namespace unspool::runtimes {
namespace {

using namespace abi;
#include "bpf/runtimes/steps.h"
// NOLINTEND

struct HostWalk : runtime_walk {
  HostWalk(process::Pid thread, TextSink sink) : runtime_walk{}, tid(thread), describe(sink) {}

  process::Pid tid;
  TextSink describe;
  absl::flat_hash_set<uint64_t> described;
};

HostWalk& host(runtime_walk* walk) {
  return *static_cast<HostWalk*>(walk);  // NOLINT(*-static-cast-downcast): all here are.
}

runtime_walk* walk_of(walk_id id) { return id; }

bool read_target(runtime_walk* walk, void* out, u64 size, u64 address) {
  const std::span bytes(static_cast<uint8_t*>(out), size);
  if (process::read_memory(host(walk).tid, RuntimeAddress(address), bytes) == size) return true;
  std::ranges::fill(bytes, 0);
  return false;
}

bool send_text(runtime_walk* walk, u64 piece_size) {
  host(walk).describe(walk->text, ByteSpan(walk->piece).first(piece_size));
  return true;
}

bool is_described(runtime_walk* walk, u64 function) {
  return host(walk).described.contains(function);
}

void mark_described(runtime_walk* walk, u64 function) { host(walk).described.insert(function); }

u64* thread_memo(runtime_walk* /*walk*/) { return nullptr; }

}  // namespace

Walk walk_resting_thread(const abi::runtime& runtime, const RestingThread& thread,
                         std::span<const NativeFrame> natives, TextSink describe) {
  const auto walk = std::make_unique<HostWalk>(thread.tid, describe);
  walk->runtime = runtime;
  walk->key_seed = runtime.generation;
  walk->thread_pointer = thread.thread_pointer;
  walk->stack_pointer = thread.stack_pointer;
  for (const NativeFrame& frame :
       natives.first(std::min<size_t>(natives.size(), MAX_USER_FRAMES))) {
    walk->words[walk->record.native_frames++] = frame.end;
  }
  walk_runtime(walk.get(), walk.get());
  return Walk::parse(
      {reinterpret_cast<const uint8_t*>(&walk->record), sizeof walk->record + sizeof walk->words});
}

}  // namespace unspool::runtimes
