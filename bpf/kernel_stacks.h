// Takes the kernel's stack. On x86-64 the kernel's own unwinder costs more than all else that
// happens at a switch, and keeps finding the same few stacks. So the scheduler's tracepoints guess
// the stack from how the thread entered the kernel, and use the guess if kernel_stack_proof.h can
// prove it.
#pragma once

#include "hash.h"
#include "kernel_stack_proof.h"
#include "slot.h"

// Each CPU has its own entries. The programs that use them run with interrupts off.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct known_kernel_stack);
} kernel_stacks SEC(".maps");

INLINE struct known_kernel_stack* known_kernel_stack(const struct slot* slot, u64 key) {
  const u32 index =
      slot->record.header.cpu << KERNEL_STACK_CACHE_BITS | key >> (64 - KERNEL_STACK_CACHE_BITS);
  return bpf_map_lookup_elem(&kernel_stacks, &index);
}

// The user stack has yet to be walked, so its window is free to hold the kernel's.
INLINE struct stack_words kernel_words(const struct slot* slot) {
  _Static_assert(sizeof slot->reader.window == MAX_PROVED_WORDS * sizeof(u64), "they must fit");
  return (struct stack_words){slot->reader.window, slot->reader.window_size / sizeof(u64)};
}

// Reads the stack from the window's start up to the saved user registers. Returns the key of the
// stack to try, or zero if this one is too large or is an interrupt's own.
VERIFIED_ONCE u64 read_kernel_stack(u32 slot_id, u64 situation) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct stack_reader* reader = &slot->reader;
  const u64 top = as_number(user_registers_of(current_task()), &reader->window_size);
  reader->window_size = top - reader->window_start;
  u64 size = reader->window_size;
  OPAQUE(size);
  if (size < sizeof(u64) || size > sizeof reader->window - sizeof(struct pt_regs) ||
      bpf_probe_read_kernel(reader->window, size + sizeof(struct pt_regs),
                            (const void*)reader->window_start) != 0) {
    return 0;
  }
  const struct pt_regs* saved = (const void*)((const char*)reader->window + size);
  const u64 outermost = ((const u64*)saved)[-1];
  // Threads that run the same code have the same stack pointer within a page.
  const u64 caller = mix(PROGRAM_COUNTER(saved), saved->sp % STACK_PAGE_SIZE << 48);
  return mix(mix(mix(0, outermost), caller), situation) | 1;
}

// Puts the known stack for `key` in the slot, and returns true, if it is the current one.
VERIFIED_ONCE int recall_kernel_stack(u32 slot_id, u64 key) {
  struct slot* slot = slot_by_id(slot_id);
  const struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (!known || known->key != key || !known->is_proof) return false;
  if (!all_marks_hold(known, kernel_words(slot))) return false;
  slot->record.kernel_frames = known->frame_count;
  NOT_UNROLLED
  for (u64 i = 0; i < MAX_PROVED_FRAMES && i < known->frame_count; i++) {
    slot->frames[i] = known->frames[i];
  }
  return true;
}

// Makes the slot's frames the known ones. Returns false if they already were.
VERIFIED_ONCE int replace_known_frames(u32 slot_id, u64 key) {
  const struct slot* slot = slot_by_id(slot_id);
  struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (!known) return false;
  u64 difference = (known->key ^ key) | (known->frame_count ^ slot->record.kernel_frames);
  known->key = key;
  known->frame_count = slot->record.kernel_frames;
  NOT_UNROLLED
  for (u64 i = 0; i < MAX_PROVED_FRAMES && i < slot->record.kernel_frames; i++) {
    difference |= known->frames[i] ^ slot->frames[i];
    known->frames[i] = slot->frames[i];
  }
  return difference != 0;
}

enum { WORDS_MARKED_PER_CALL = 32 };

VERIFIED_ONCE int mark_some_words(u32 slot_id, u64 key, u64 first) {
  const struct slot* slot = slot_by_id(slot_id);
  struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (!known) return false;
  const struct stack_words stack = kernel_words(slot);
  NOT_UNROLLED
  for (u64 i = 0; i < WORDS_MARKED_PER_CALL; i++) {
    if (first + i >= stack.count) return false;
    mark_if_code(known, stack.words, first + i);
  }
  return true;
}

VERIFIED_ONCE int keep_holding_marks(u32 slot_id, u64 key) {
  const struct slot* slot = slot_by_id(slot_id);
  struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (known) drop_broken_marks(known, kernel_words(slot));
  return 0;
}

VERIFIED_ONCE int judge_marks(u32 slot_id, u64 key) {
  const struct slot* slot = slot_by_id(slot_id);
  struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (known) known->is_proof = marks_cover_frames(known, &known->is_proof);
  return 0;
}

// Is called once the unwinder has put the stack in the slot.
VERIFIED_ONCE int learn_kernel_stack(u32 slot_id, u64 key) {
  const struct slot* slot = slot_by_id(slot_id);
  struct known_kernel_stack* known = slot ? known_kernel_stack(slot, key) : NULL;
  if (!known || slot->record.kernel_frames > MAX_PROVED_FRAMES) return 0;
  if (replace_known_frames(slot_id, key) || known->mark_count > MAX_MARKS) {
    known->mark_count = 0;
    for (u64 first = 0; first < MAX_PROVED_WORDS; first += WORDS_MARKED_PER_CALL) {
      if (!mark_some_words(slot_id, key, first)) break;
    }
  } else {
    keep_holding_marks(slot_id, key);
  }
  return judge_marks(slot_id, key);
}

INLINE void unwind_kernel_stack(void* context, struct slot* slot) {
  const long bytes = bpf_get_stack(context, slot->frames, MAX_KERNEL_FRAMES * sizeof(u64), 0);
  slot->record.kernel_frames = bytes > 0 ? (u64)bytes / sizeof(u64) : 0;
}

// A raw tracepoint's context lies in the frame that calls the program, so only the stack from there
// up can differ between its runs. Each tracepoint must have its own values of `situation`.
INLINE void find_schedulers_kernel_stack(void* context, u32 slot_id, struct slot* slot,
                                         u64 situation) {
  if (!UNSPOOL_X86) return unwind_kernel_stack(context, slot);
  as_number(context, &slot->reader.window_start);
  const u64 key = read_kernel_stack(slot_id, situation);
  if (key != 0 && recall_kernel_stack(slot_id, key)) return;
  unwind_kernel_stack(context, slot);
  if (key != 0) learn_kernel_stack(slot_id, key);
}
