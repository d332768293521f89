// Stands in for mmap and its kin. Any part of a mapping can be unmapped, so mappings are not looked
// up by address as blocks are: once one has been sampled, Unspool hears of every range that goes.

#include <cstdarg>

#include "bpf/memory_abi.h"
#include "preload/sampling.h"

using namespace unspool::preload;

namespace {

constinit std::atomic<bool> has_sampled_mapping = false;

ALWAYS_INLINE void report_mapped(void* start, uint64_t size) {
  const uint64_t weight = start != MAP_FAILED ? weigh(size) : 0;
  if (weight == 0) return;
  const uint64_t began = ticks();
  has_sampled_mapping = true;
  STAP_PROBE3(unspool, mapped, start, size, weight);
  keep_pace(began);
}

ALWAYS_INLINE void report_unmapped(void* start, uint64_t size) {
  if (has_sampled_mapping && !is_unsampled()) STAP_PROBE2(unspool, unmapped, start, size);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED void* mmap(void* wanted, size_t size, int rights, int flags, int fd,
                    off_t offset) noexcept {
  if (!is_ready()) return MAP_FAILED;
  void* start = next.mmap(wanted, size, rights, flags, fd, offset);
  if (start != MAP_FAILED && (flags & MAP_FIXED) != 0) report_unmapped(start, size);
  // The blocks in the allocator's own mappings are counted already.
  const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  if (unspool::abi::maps_memory(rights, flags) && !next.allocator.holds(caller)) {
    report_mapped(start, size);
  }
  return start;
}

EXPORTED void* mmap64(void* wanted, size_t size, int rights, int flags, int fd,
                      off64_t offset) noexcept __attribute__((alias("mmap")));

EXPORTED int munmap(void* start, size_t size) noexcept {
  if (!is_ready()) return -1;
  report_unmapped(start, size);
  return next.munmap(start, size);
}

// Only Unspool knows whether the old mapping was one that counts, so it is told of every move.
EXPORTED void* mremap(void* old, size_t old_size, size_t size, int flags, ...) noexcept {
  va_list more;
  va_start(more, flags);
  void* wanted = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(more, void*) : nullptr;
  va_end(more);
  if (!is_ready()) return MAP_FAILED;
  void* start = next.mremap(old, old_size, size, flags, wanted);
  if (start != MAP_FAILED && has_sampled_mapping && !is_unsampled()) {
    STAP_PROBE4(unspool, remapped, start, size, old, old_size);
  }
  return start;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
