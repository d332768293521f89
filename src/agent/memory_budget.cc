#include "agent/memory_budget.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/file.h"
#include "base/units.h"
#include "process/procfs.h"

namespace unspool::agent {

uint64_t MemoryBudget::for_each_ring(const EventOptions& events, size_t cpu_count) const {
  // Up to 99 Hz, this is a second's worth of copied stacks.
  constexpr uint64_t kSmallest = kMiB;
  // A batch that is read from the rings takes as much memory again.
  constexpr uint64_t kLargest = 4 * kMiB;
  if (is_slow_timer(events)) return kSmallest;
  return std::clamp(std::bit_floor(bytes_ / 8 / cpu_count), kSmallest, kLargest);
}

MemoryLimits MemoryBudget::for_profiler() const {
  // With next to no shares, a budget that the maps alone break would only waste CPU time too.
  const uint64_t room = bytes_ - std::min(kernel_bytes() + for_queues(), bytes_ / 2);
  return {.table_bytes = room / 5,
          .frame_info_bytes = room / 4,
          .stack_bytes = room / 8,
          .recording_bytes = room / 20,
          .copy_bytes = room / 16,
          .can_grow_by = std::bind_front(&MemoryBudget::can_grow_by, this),
          .has_room_for_symbols = std::bind_front(&MemoryBudget::has_room_for_symbols, this)};
}

void MemoryBudget::note(const MemoryUse& use) {
  kernel_bytes_ = use.kernel_bytes;
  copy_bytes_ = use.copy_bytes;
}

uint64_t MemoryBudget::own_bytes() const {
  return process::anonymous_resident_bytes(getpid()).value_or(0) + copy_bytes_;
}

bool MemoryBudget::can_grow_by(uint64_t bytes) const {
  const auto fits = [&] { return own_bytes() + kernel_bytes_ + bytes <= bytes_; };
  if (fits()) return true;
  return_free_memory();
  return fits();
}

bool MemoryBudget::has_room_for_symbols(uint64_t bytes) const {
  return can_grow_by(bytes + (bytes_ / 4));
}

bool is_slow_timer(const EventOptions& events) {
  return events.frequency <= 99 &&
         std::ranges::all_of(events.names, [](const std::string& name) { return name == "cpu"; });
}

void keep_allocator_lean() {
  // Each arena keeps its own peak, and glibc raises this threshold whenever a large block is freed.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 512 * kKiB);
}

void return_free_memory() { malloc_trim(0); }

}  // namespace unspool::agent
