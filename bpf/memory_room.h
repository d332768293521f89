// Works out how much more memory the current process may map, so that memory.h can predict whether
// a malloc will succeed. This code runs in the thread that called the allocator.
#pragma once

#include "task.h"

enum { RLIMIT_DATA = 2, RLIMIT_AS = 9 };

INLINE u64 room_below(u64 limit, u64 used) { return limit > used ? limit - used : 0; }

// Returns the bytes that the process may still map before it runs out of address space, or reaches
// RLIMIT_AS or RLIMIT_DATA.
INLINE u64 room_for_memory(u32 page_shift) {
  const u64 address_space = 1ULL << 47;
  struct task_struct* task = current_task();
  const u64 limit = BPF_CORE_READ(task, signal, rlim[RLIMIT_AS].rlim_cur);
  const u64 room = room_below(limit < address_space ? limit : address_space,
                              BPF_CORE_READ(task, mm, total_vm) << page_shift);
  const u64 data_room = room_below(BPF_CORE_READ(task, signal, rlim[RLIMIT_DATA].rlim_cur),
                                   BPF_CORE_READ(task, mm, data_vm) << page_shift);
  return room < data_room ? room : data_room;
}
