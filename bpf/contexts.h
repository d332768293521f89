// Finds what the current thread is working on: the labels that its runtimes know, and the call that
// --during follows. This code runs as part of a walk, in the thread being walked.
#pragma once

#include "followed_calls.h"
#include "runtimes/hooks.h"

VERIFIED_ONCE int add_labels(u32 slot_id, u32 index) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct runtime_walk* walk = &slot->runtime;
  walk->runtime = walk->runtimes[index % MAX_RUNTIMES_IN_PROCESS];
  walk->slot_id = slot_id;
  list_labels(slot_id, walk);
  return 0;
}

// Is called once the slot has the process's runtimes, and while its registers are still those of
// the innermost frame.
INLINE void find_context(u32 slot_id, struct slot* slot) {
  const bool has_labels = settings.reads_labels && slot->runtime_count != 0;
  if (!has_labels && !settings.follows_calls) return;
  struct runtime_walk* walk = &slot->runtime;
  walk->task = walk->context.call = walk->context_size = walk->has_absent_piece = 0;
  if (has_labels) {
    for (u32 index = 0; index < MAX_RUNTIMES_IN_PROCESS && index < slot->runtime_count; index++) {
      add_labels(slot_id, index);
    }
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

// `key` is as in context_record. Returns false if there was no room.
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
