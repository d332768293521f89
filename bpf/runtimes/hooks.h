// Where the native walk of walk.h meets the runtimes.
#pragma once

#include "programs.h"
#include "steps.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct runtime_key);
  __type(value, struct runtime);
} runtimes SEC(".maps");

// Copies one of the process's runtimes into the slot. Returns false if there are no more after it.
VERIFIED_ONCE int load_runtime(u32 slot_id, u32 index) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return false;
  const struct runtime_key key = {slot->record.header.pid, index};
  const struct runtime* runtime = bpf_map_lookup_elem(&runtimes, &key);
  if (!runtime) return false;
  slot->runtime.runtimes[index % MAX_RUNTIMES_IN_PROCESS] = *runtime;
  slot->runtime_count = index + 1;
  return runtime->count > index + 1;
}

// Is called before the native walk, once the view has been looked up. A process that has a view is
// one that user space has caught up with, so if it has no runtime it pays nothing more.
INLINE void find_runtimes(u32 slot_id, struct slot* slot) {
  if (slot->record.view_version != 0 && !slot->view.has_runtimes) return;
  for (u32 index = 0; index < MAX_RUNTIMES_IN_PROCESS && load_runtime(slot_id, index); index++) {
  }
  if (slot->record.view_version == 0) infer_runtime(slot_id);
  if (slot->runtime_count == 0) return;
  struct runtime_walk* walk = &slot->runtime;
  walk->runtime.kind = RUNTIME_NONE;
  walk->thread_pointer = thread_pointer(current_task());
  walk->stack_pointer = slot->first_sp;
  walk->frame_count = 0;
  walk->hash = 0;
}

// Has the runtime of that kind step over the current frame. If the process has given the runtime no
// layout, its hook finds RUNTIME_NONE in walk->runtime.kind.
INLINE int step_by_runtime(u32 slot_id, struct slot* slot, u8 kind) {
  struct runtime_walk* walk = &slot->runtime;
  if (slot->runtime_count == 0 || walk->runtime.kind != kind) {
    u64 index = 0;
    while (index < MAX_RUNTIMES_IN_PROCESS && index < slot->runtime_count &&
           walk->runtimes[index].kind != kind)
      index++;
    OPAQUE(index);
    walk->runtime.kind = RUNTIME_NONE;
    if (index < slot->runtime_count)
      walk->runtime = walk->runtimes[index % MAX_RUNTIMES_IN_PROCESS];
  }
  walk->slot_id = slot_id;
  walk->native_frames = slot->record.user_frames;
  return call_unwind(slot_id, kind);
}

// Is called after each step of the native walk.
INLINE void note_frame_end(struct slot* slot) {
  if (slot->runtime_count == 0) return;
  u64 index = slot->record.user_frames - 1;
  OPAQUE(index);
  slot->runtime.ends[index % MAX_USER_FRAMES] = slot->frame.registers.value[SP_REGISTER];
}

VERIFIED_ONCE int add_frame_list(u32 slot_id, u32 index) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct runtime_walk* walk = &slot->runtime;
  walk->runtime = walk->runtimes[index % MAX_RUNTIMES_IN_PROCESS];
  walk->slot_id = slot_id;
  walk->key_seed =
      mix(mix(mix(0, slot->record.space), slot->record.header.pid), walk->runtime.generation);
  list_frames(slot_id, walk, &walk->record.lists[index % MAX_RUNTIMES_IN_PROCESS]);
  return 0;
}

// Is called after the native walk, whether that is complete or is to be handed off.
INLINE void add_runtime_frames(u32 slot_id, struct slot* slot) {
  if (slot->runtime_count == 0) return;
  struct runtime_walk* walk = &slot->runtime;
  walk->record.header = walk->ends_record.header = walk->text.header = slot->record.header;
  walk->record.header.kind = RECORD_RUNTIME_FRAMES;
  walk->ends_record.header.kind = RECORD_FRAME_ENDS;
  walk->text.header.kind = RECORD_RUNTIME_TEXT;
  walk->ends_record.stack_pointer = slot->first_sp;
  walk->ends_record.count = walk->native_frames = slot->record.user_frames;
  walk->is_handed_off = slot->record.outcome == WALK_HANDED_OFF;
  walk->record.notes = walk->frame_count;
  walk->record.list_count = slot->runtime_count;
  for (u32 index = 0; index < MAX_RUNTIMES_IN_PROCESS && index < slot->runtime_count; index++) {
    add_frame_list(slot_id, index);
  }
  slot->has_runtime_frames = walk->frame_count != 0;
}

// Is called just before the stack's own record is sent. Returns false if there was no room.
VERIFIED_ONCE int emit_runtime_frames(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return false;
  struct runtime_walk* walk = &slot->runtime;
  u64 ends = walk->ends_record.count;
  u64 frames = walk->frame_count;
  OPAQUE(ends);
  OPAQUE(frames);
  return ends <= MAX_USER_FRAMES && frames <= MAX_RUNTIME_FRAMES &&
         emit(&walk->ends_record, sizeof walk->ends_record + ends * sizeof(u32), false) &&
         emit(&walk->record, sizeof walk->record + frames * sizeof(struct runtime_frame), false);
}
