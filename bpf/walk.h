// Walks the current task's user stack into a slot.
#pragma once

#include "contexts.h"
#include "goroutine.h"
#include "hand_off.h"
#include "plain_frames.h"
#include "runtimes/hooks.h"
#include "saved_registers.h"
#include "uprobe_traces.h"
#include "views.h"

enum {
  FRAMES_PER_CALL = 32,
  // User space walks best from the innermost frame, where every register is known. So a walk that
  // is handed off starts again there, unless that means copying more than this much more stack.
  MAX_RESTART_DISTANCE = 16 << 10,
};

INLINE void append_frame(struct slot* slot, u64 address) {
  u64 index = slot->record.kernel_frames + slot->record.user_frames;
  OPAQUE(index);
  if (index >= MAX_KERNEL_FRAMES + MAX_USER_FRAMES) return;
  slot->frames[index] = address;
  slot->record.user_frames++;
  slot->hash = mix(slot->hash, address);
}

// Code without frame pointers may keep anything in that register, so a frame pointer is believed
// only if it leads up the stack.
INLINE bool has_frame_pointer(struct slot* slot, u64* fp) {
  return read_register(&slot->frame, &slot->reader, FP_REGISTER, fp) &&
         *fp >= slot->frame.registers.value[SP_REGISTER];
}

VERIFIED_ONCE int walk_by_frame_pointer(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return WALK_BROKEN_CHAIN;
  append_frame(slot, lookup_address(&slot->frame.registers));
  note_frame_end(slot);  // The frame needs an end even if the step fails.
  u64 fp = 1;
  if (!has_frame_pointer(slot, &fp)) return fp == 0 ? WALK_COMPLETE : WALK_BROKEN_CHAIN;
  if (step(&slot->frame, &slot->reader, frame_pointer_rule()) != WALK_GOES_ON) {
    return WALK_BROKEN_CHAIN;
  }
  note_frame_end(slot);
  restore_return_address(slot);
  return WALK_GOES_ON;
}

VERIFIED_ONCE int walk_by_rule(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return WALK_HANDED_OFF;
  if (slot->record.user_frames >= MAX_USER_FRAMES) return WALK_TOO_DEEP;
  const u64 pc = slot->frame.registers.value[PC_REGISTER];
  const u64 address = lookup_address(&slot->frame.registers);
  struct rule rule;
  if (!find_rule(&slot->view, slot->record.header.cpu, address, &rule)) {
    slot->lacks_table = true;
    return WALK_HANDED_OFF;
  }
  if (rule.kind == RULE_RUNTIME) {
    slot->asked_runtime = rule.ra;
    return WALK_ASKS_RUNTIME;
  }
  const enum walk_outcome outcome = rule.kind == RULE_GOROUTINE
                                        ? step_out_of_morestack(slot_id, slot)
                                        : step(&slot->frame, &slot->reader, rule);
  if (outcome == WALK_HANDED_OFF) return outcome;
  // No call made the signal trampoline's return address, so the byte before it is other code.
  append_frame(slot, rule.kind == RULE_SIGNAL ? pc : address);
  note_frame_end(slot);
  restore_return_address(slot);
  return outcome;
}

// This is apart from walk_by_rule, so that a runtime's hook is no deeper in calls than a search of
// a table is.
VERIFIED_ONCE int walk_by_runtime(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return WALK_HANDED_OFF;
  const u64 address = lookup_address(&slot->frame.registers);
  slot->runtime.lasting_rule = 0;
  const int outcome = step_by_runtime(slot_id, slot, slot->asked_runtime);
  if (outcome == WALK_HANDED_OFF) return outcome;
  if (slot->runtime.lasting_rule != 0) {
    struct rule_cache* cache = rule_cache_of(slot->record.header.cpu);
    if (cache) cache_rule(cache, cache_key(&slot->view, address), slot->runtime.lasting_rule);
  }
  append_frame(slot, address);
  note_frame_end(slot);
  restore_return_address(slot);
  return outcome;
}

VERIFIED_ONCE int walk_some_frames(u32 slot_id) {
  for (int i = 0; i < FRAMES_PER_CALL; i++) {
    int outcome = settings.frame_pointers ? walk_by_frame_pointer(slot_id) : walk_by_rule(slot_id);
    if (outcome == WALK_GOES_ON && !settings.frame_pointers) walk_plain_frames(slot_id);
    if (outcome == WALK_ASKS_RUNTIME) outcome = walk_by_runtime(slot_id);
    if (outcome != WALK_GOES_ON) return outcome;
  }
  return WALK_GOES_ON;
}

VERIFIED_ONCE int walk_all_frames(u32 slot_id) {
  for (int i = 0; i < MAX_USER_FRAMES / FRAMES_PER_CALL; i++) {
    const int outcome = walk_some_frames(slot_id);
    if (outcome != WALK_GOES_ON) return outcome;
  }
  return WALK_TOO_DEEP;
}

VERIFIED_ONCE int start_walk(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return WALK_NO_USER_STACK;
  slot->record.user_frames = 0;
  slot->hash = 0;
  slot->frame.deferred = 0;
  forget_window(&slot->reader);
  slot->hijacked.trampoline = 0;
  slot->hijacked.count = 0;
  slot->hijacked.used = 0;
  const bool is_64_bit = convert_registers(&slot->saved, &slot->frame.registers);
  slot->first_sp = slot->frame.registers.value[SP_REGISTER];
  // io_uring's workers have an address space, but never run in it.
  if (slot->first_sp == 0) return WALK_NO_USER_STACK;
  if (!is_64_bit) {
    append_frame(slot, slot->frame.registers.value[PC_REGISTER]);
    return WALK_32_BIT;
  }
  struct task_struct* task = current_task();
  if (bpf_core_field_exists(task->utask) && READ(task, utask)) undo_uprobes(slot_id);
  return WALK_GOES_ON;
}

INLINE bool has_user_stack(struct task_struct* task, const struct slot* slot) {
  if (slot->record.kernel_frames == 0) return READ(task, mm) != NULL;
  // Part way through exec, the registers are the old program's and the memory is the new one's.
  return READ(task, mm) && !(READ(task, flags) & PF_KTHREAD) && !READ_BITS(task, in_execve);
}

INLINE void clear_user_stack(struct slot* slot) {
  slot->record.user_frames = 0;
  slot->record.space = 0;
  slot->record.view_version = 0;
  slot->record.outcome = WALK_NO_USER_STACK;
  slot->hash = 0;
  slot->lacks_table = false;
  slot->runtime_count = 0;
  slot->has_runtime_frames = false;
  slot->has_context = false;
}

// Fills in the user frames, the outcome, the context, and which address space and view they belong
// to.
VERIFIED_ONCE int walk_user_stack(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct stack_record* record = &slot->record;
  struct task_struct* task = current_task();
  clear_user_stack(slot);
  if (!has_user_stack(task, slot)) {
    find_context(slot_id, slot);
    return 0;
  }
  record->space = address_space_id(task);
  bpf_probe_read_kernel(&slot->saved, sizeof slot->saved, user_registers_of(task));
  record->outcome = start_walk(slot_id);
  if (record->outcome != WALK_GOES_ON) return 0;

  const struct view* view = bpf_map_lookup_elem(&views, &record->header.pid);
  if (view) slot->view = *view;
  if (view && slot->view.space == record->space) record->view_version = slot->view.version;
  find_runtimes(slot_id, slot);
  find_context(slot_id, slot);
  slot->lacks_table = record->view_version == 0 && !settings.frame_pointers;
  record->outcome = slot->lacks_table ? WALK_HANDED_OFF : walk_all_frames(slot_id);
  add_runtime_frames(slot_id, slot);
  if (record->outcome != WALK_HANDED_OFF) return 0;

  const u64 distance = slot->frame.registers.value[SP_REGISTER] - slot->first_sp;
  if (record->user_frames > 0 && distance <= MAX_RESTART_DISTANCE) start_walk(slot_id);
  return hand_off(slot_id);
}
