// Finds what the current thread is working on: the labels that its runtimes know, and the call that
// --during follows. This code runs as part of a walk, in the thread being walked.
#pragma once

#include "followed_calls.h"
#include "runtimes/hooks.h"

// Returns whether the runtime has frames too.
VERIFIED_ONCE int add_labels(u32 slot_id, u32 index) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct runtime_walk* walk = &slot->runtime;
  walk->runtime = walk->runtimes[index % MAX_RUNTIMES_IN_PROCESS];
  walk->slot_id = slot_id;
  list_labels(slot_id, walk);
  return has_frames(walk->runtime.kind);
}

// Is called once the slot has the process's runtimes, and while its registers are still those of
// the innermost frame.
INLINE void find_context(u32 slot_id, struct slot* slot) {
  const bool has_labels = settings.reads_labels && slot->runtime_count != 0;
  if (!has_labels && !settings.follows_calls) return;
  struct runtime_walk* walk = &slot->runtime;
  walk->task = walk->context.call = walk->context_size = walk->has_absent_piece = 0;
  if (has_labels) {
    int with_frames = 0;
    for (u32 index = 0; index < MAX_RUNTIMES_IN_PROCESS && index < slot->runtime_count; index++) {
      with_frames |= add_labels(slot_id, index);
    }
    // This spares the walk what it keeps for a runtime's frames.
    if (!with_frames) slot->runtime_count = 0;
  }
  if (settings.follows_calls) {
    const struct record_header* header = &slot->record.header;
    // A goroutine may also be in a call of its thread's, such as a system call.
    if (walk->task != 0) walk->context.call = followed_call_of(header->pid, 0, walk->task, 0);
    if (walk->context.call == 0) {
      walk->context.call = followed_call_of(header->pid, header->tid, 0, slot->first_sp);
    }
  }
  slot->has_context = walk->context_size != 0 || walk->context.call != 0;
}

// Returns a hash of the slot's context, together with `seed`.
VERIFIED_ONCE u64 hash_context(u32 slot_id, u64 seed) {
  const struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  const struct runtime_walk* walk = &slot->runtime;
  const u64 words = walk->context_size / sizeof(u64);
  u64 hash = mix(seed, walk->context.call);
  for (u64 i = 0; i < sizeof walk->pieces / sizeof(u64) && i < words; i++) {
    hash = mix(hash, walk->pieces[i]);
  }
  return hash;
}

// Puts the context after a sample's frames, which costs less than a record of its own. Returns its
// size.
INLINE u64 append_context(struct slot* slot, u64 frames) {
  u64 size = sizeof slot->runtime.context.call + slot->runtime.context_size;
  OPAQUE(size);
  if (size > sizeof slot->runtime.context.call + sizeof slot->runtime.pieces) return 0;
  bpf_probe_read_kernel(&slot->frames[frames], size, &slot->runtime.context.call);
  return size;
}

// Defines `key` as the slot's stack in its context. Returns false if there was no room.
VERIFIED_ONCE int emit_context(u32 slot_id, u64 key) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return false;
  struct runtime_walk* walk = &slot->runtime;
  walk->context.header = slot->record.header;
  walk->context.header.kind = RECORD_CONTEXT;
  walk->context.key = key;
  walk->context.stack = slot->record.key;
  u64 size = walk->context_size;
  OPAQUE(size);
  // User space reads an absent piece from the process, which may be about to exit.
  return size <= sizeof walk->pieces &&
         emit(&walk->context, sizeof walk->context + size, walk->has_absent_piece);
}
