// Keeps the sampled blocks that have not been freed, which are what `leaks` reports. This code runs
// inside memory.h's uprobe program, in the thread that called the allocator.
#pragma once

#include "memory_abi.h"
#include "task.h"

const volatile struct memory_settings memory_settings SEC(".rodata.memory") = {};

struct memory_counters memory_counters SEC(".data.memory_counters") = {};

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct block_key);
  __type(value, struct live_block);
} live_blocks SEC(".maps");

// Maps each heap that holds sampled blocks to the time of its first such block. When a heap is
// destroyed, a program can't find its blocks in live_blocks. So only the heap's entry is deleted,
// and user space leaves out the blocks whose heap is gone or is newer than they are.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct block_key);
  __type(value, u64);
} live_heaps SEC(".maps");

INLINE struct block_key key_of_block(u64 address) {
  return (struct block_key){address_space_id(current_task()), address};
}

INLINE void keep_block(u64 address, struct live_block* block) {
  if (!memory_settings.keeps_live_blocks) return;
  struct block_key key = key_of_block(block->heap);
  if (block->heap != 0 && !bpf_map_lookup_elem(&live_heaps, &key)) {
    bpf_map_update_elem(&live_heaps, &key, &block->time, BPF_NOEXIST);
    if (!bpf_map_lookup_elem(&live_heaps, &key)) block->heap = 0;
  }
  key.address = address;
  if (bpf_map_update_elem(&live_blocks, &key, block, BPF_ANY) != 0) {
    __sync_fetch_and_add(&memory_counters.unfollowed_blocks, 1);
  }
}

// Moves the block at `address` out of live_blocks, and returns whether it was there. Few blocks are
// sampled, so this starts with a lookup, which unlike a deletion takes no lock.
INLINE bool take_block(u64 address, struct live_block* taken) {
  if (!memory_settings.keeps_live_blocks) return false;
  const struct block_key key = key_of_block(address);
  const struct live_block* block = bpf_map_lookup_elem(&live_blocks, &key);
  if (!block) return false;
  *taken = *block;
  bpf_map_delete_elem(&live_blocks, &key);
  return true;
}

VERIFIED_ONCE int forget_block(u64 address) {
  struct live_block unused;
  return take_block(address, &unused);
}

VERIFIED_ONCE int forget_heap(u64 heap) {
  const struct block_key key = key_of_block(heap);
  bpf_map_delete_elem(&live_heaps, &key);
  return 0;
}
