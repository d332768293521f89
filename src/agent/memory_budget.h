#pragma once

#include <atomic>
#include <cstdint>

#include "unspool/memory.h"
#include "unspool/options.h"

namespace unspool::agent {

// Shares out the agent's memory. Whatever grows with stacks or binaries has a fixed share, but
// symbols have what is measured to be left, since they can always be read again. May be used from
// any thread.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t bytes) : bytes_(bytes) {}

  uint64_t bytes() const { return bytes_; }
  uint64_t for_queues() const { return bytes_ / 8; }
  uint64_t for_history() const { return bytes_ / 8; }
  uint64_t for_each_ring(const EventOptions& events, size_t cpu_count) const;
  // Shares of what is left beside the queues and the session's rings and maps. note() those first.
  MemoryLimits for_profiler() const;

  void note(const MemoryUse& use);
  uint64_t kernel_bytes() const { return kernel_bytes_; }
  // Our anonymous memory that is resident, and the files that we have copied into memory.
  uint64_t own_bytes() const;

  bool can_grow_by(uint64_t bytes) const;
  // Symbols leave a margin, for what grows before memory is next checked.
  bool has_room_for_symbols(uint64_t bytes) const;
  bool is_tight() const { return !has_room_for_symbols(0); }

 private:
  uint64_t bytes_;
  std::atomic<uint64_t> kernel_bytes_ = 0;
  std::atomic<uint64_t> copy_bytes_ = 0;
};

// Whether these events bring few enough samples for small rings and rare checks.
bool is_slow_timer(const EventOptions& events);

// Makes the allocator return what is freed, at some cost in speed. Call it before any thread
// starts.
void keep_allocator_lean();

// Gives the kernel the free pages amid those in use, so that they no longer count as ours.
void return_free_memory();

}  // namespace unspool::agent
