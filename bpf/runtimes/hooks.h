// Where the native walk meets the runtimes' walkers, and what those need of the kernel.
#pragma once

#include "../ring.h"
#include "../slot.h"
#include "programs.h"
#include "steps.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u32);  // The process id.
  __type(value, struct runtime);
} runtimes SEC(".maps");

// The functions that user space has been told of. Forgetting one only means describing it again,
// so this needs no lock. A bucket holds two, or a pair of hot functions would take turns for good.
struct described_pair {
  u64 newer, older;
  u64 time, slot;  // Of the last description.
};

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1 << DESCRIBED_FUNCTION_BITS);
  __type(key, u32);
  __type(value, struct described_pair);
} described SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1 << REMEMBERED_THREAD_BITS);
  __type(key, u32);
  __type(value, u64);
} thread_memos SEC(".maps");

INLINE struct runtime_walk* walk_of(walk_id id) {
  struct slot* slot = slot_by_id(id);
  return slot ? &slot->runtime : NULL;
}

INLINE bool read_target(struct runtime_walk* walk, void* out, u64 size, u64 address) {
  return bpf_probe_read_user(out, size, (const void*)address) == 0;
}

INLINE bool send_text(struct runtime_walk* walk, u64 piece_size) {
  return emit(&walk->text, sizeof walk->text + piece_size, false);
}

INLINE struct described_pair* pair_for(u64 function) {
  const u32 index = function >> (64 - DESCRIBED_FUNCTION_BITS);
  return bpf_map_lookup_elem(&described, &index);
}

INLINE bool is_described(struct runtime_walk* walk, u64 function) {
  const struct described_pair* pair = pair_for(function);
  if (!pair || (pair->newer != function && pair->older != function)) return false;
  // Timers fire on all CPUs at once. What another CPU has sent since this sample was taken may
  // reach user space after it.
  return pair->time < walk->text.header.time || pair->slot == walk->text.header.slot;
}

INLINE void mark_described(struct runtime_walk* walk, u64 function) {
  struct described_pair* pair = pair_for(function);
  if (!pair) return;
  pair->time = bpf_ktime_get_ns();
  pair->slot = walk->text.header.slot;
  asm volatile("" ::: "memory");
  if (pair->newer == function) return;
  pair->older = pair->newer;
  pair->newer = function;
}

INLINE u64* thread_memo(struct runtime_walk* walk) {
  const u32 index = walk->record.header.tid % (1 << REMEMBERED_THREAD_BITS);
  return bpf_map_lookup_elem(&thread_memos, &index);
}

// Before the native walk, once the view has been looked up. A process that has a view is one that
// user space has caught up with, and so pays for no more than one lookup.
INLINE void find_runtime(u32 slot_id, struct slot* slot) {
  const struct runtime* runtime = bpf_map_lookup_elem(&runtimes, &slot->record.header.pid);
  slot->has_runtime = runtime != NULL;
  if (runtime) slot->runtime.runtime = *runtime;
  if (slot->record.view_version == 0) infer_runtime(slot_id);
}

// After each step of the native walk.
INLINE void note_frame_end(struct slot* slot) {
  if (!slot->has_runtime) return;
  u64 index = slot->record.user_frames - 1;
  OPAQUE(index);
  slot->runtime.words[index % MAX_USER_FRAMES] = slot->frame.registers.value[SP_REGISTER];
}

// After the native walk, whether that is complete or is to be handed off.
VERIFIED_ONCE int add_runtime_frames(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct runtime_walk* walk = &slot->runtime;
  walk->record.header = walk->text.header = slot->record.header;
  walk->record.header.kind = RECORD_RUNTIME_FRAMES;
  walk->text.header.kind = RECORD_RUNTIME_TEXT;
  walk->record.native_frames = slot->record.user_frames;
  walk->key_seed =
      mix(mix(mix(0, slot->record.space), slot->record.header.pid), walk->runtime.generation);
  walk->thread_pointer = thread_pointer(current_task());
  walk->stack_pointer = slot->first_sp;
  walk->is_handed_off = slot->record.outcome == WALK_HANDED_OFF;
  walk_runtime(slot_id, walk);
  slot->has_runtime = walk->record.frames != 0;
  return 0;
}

// Just before the stack's own record. Returns false if there was no room.
INLINE bool emit_runtime_frames(struct slot* slot) {
  if (!slot->has_runtime) return true;
  struct runtime_walk* walk = &slot->runtime;
  u64 size = frame_position(walk, walk->record.frames) * sizeof(u32);
  OPAQUE(size);
  return size <= sizeof walk->words && emit(&walk->record, sizeof walk->record + size, false);
}
