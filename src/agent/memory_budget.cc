#include "agent/memory_budget.h"

#include <malloc.h>

#include <cinttypes>
#include <cstdio>

#include "base/file.h"
#include "base/units.h"

namespace unspool::agent {

uint64_t MemoryBudget::own_bytes() {
  uint64_t resident = 0;
  uint64_t shared = 0;
  const std::string pages = try_read_file("/proc/self/statm").value_or("");
  std::sscanf(pages.c_str(), "%*s %" SCNu64 " %" SCNu64, &resident, &shared);
  return (resident - shared) * static_cast<uint64_t>(getpagesize());
}

bool MemoryBudget::is_tight() const {
  const auto is_over = [this] { return own_bytes() + kernel_bytes_ > bytes_ - (bytes_ / 4); };
  if (!is_over()) return false;
  return_free_memory();
  return is_over();
}

void keep_allocator_lean() {
  // Each arena keeps its own peak, and glibc raises this threshold whenever a large block is freed.
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 512 * kKiB);
}

void return_free_memory() { malloc_trim(0); }

}  // namespace unspool::agent
