// The hand-off: when the kernel's walk can't go on, this sends the registers and a copy of the live
// stack to user space, which finishes the walk. It runs at the end of a walk, in the context of the
// thread being walked, and often in an interrupt.
#pragma once

#include "goroutine.h"
#include "ring.h"
#include "slot.h"

enum {
  RED_ZONE = UNSPOOL_X86 ? 128 : 0,
  // Finding that a page is absent costs a fault, so this limit bounds the time spent in an
  // interrupt.
  MAX_PAGES_SCANNED = 1024,
  PAGES_PER_CALL = 32,
  // A stack pointer this far below the top of the thread's own stack is taken to be on another
  // stack.
  MAX_STACK_SIZE = 64 << 20,
  // How much to copy of a stack whose end we don't know: a fiber's, say.
  FOREIGN_STACK_SIZE = 64 << 10,
};

// Copies stop well short of a full ring, so that the samples themselves still fit.
INLINE bool has_room_to_copy(void* ring) {
  return bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) <
         bpf_ringbuf_query(ring, BPF_RB_RING_SIZE) / 4 * 3;
}

INLINE void report_absent_page(void* ring, const struct slot* slot, u64 address) {
  struct absent_page_record record = {slot->record.header, address};
  record.header.kind = RECORD_ABSENT_PAGE;
  if (has_room_to_copy(ring)) bpf_ringbuf_output(ring, &record, sizeof record, BPF_RB_NO_WAKEUP);
}

// Copies one page of the stack into the ring. This and copy_some_pages return false once no more is
// to be copied.
VERIFIED_ONCE int copy_page(u32 slot_id, u64 address) {
  struct slot* slot = slot_by_id(slot_id);
  void* ring = this_cpus_ring();
  if (!slot || !ring || slot->pages_left == 0) return false;
  u64 word;
  if (bpf_probe_read_user(&word, sizeof word, (const void*)address) != 0) {
    report_absent_page(ring, slot, address);
    return true;
  }

  const u64 wake = wake_flags(ring, sizeof(struct stack_page_record), false);
  struct stack_page_record* page =
      has_room_to_copy(ring) ? bpf_ringbuf_reserve(ring, sizeof *page, 0) : NULL;
  if (!page) {
    slot->record.outcome = WALK_NO_ROOM;
    return false;
  }
  slot->pages_left--;
  page->header = slot->record.header;
  page->header.kind = RECORD_STACK_PAGE;
  page->address = address;
  if (bpf_probe_read_user(page->bytes, STACK_PAGE_SIZE, (const void*)address) == 0) {
    bpf_ringbuf_submit(page, wake);
  } else {
    bpf_ringbuf_discard(page, BPF_RB_NO_WAKEUP);
  }
  return true;
}

VERIFIED_ONCE int copy_some_pages(u32 slot_id, u64 start, u64 end) {
  for (u64 i = 0; i < PAGES_PER_CALL; i++) {
    const u64 address = start + i * STACK_PAGE_SIZE;
    if (address >= end || !copy_page(slot_id, address)) return false;
  }
  return true;
}

VERIFIED_ONCE int copy_range(u32 slot_id, u64 start, u64 end) {
  const u64 first_page = start & -(u64)STACK_PAGE_SIZE;
  for (u64 i = 0; i < MAX_PAGES_SCANNED; i += PAGES_PER_CALL) {
    if (!copy_some_pages(slot_id, first_page + i * STACK_PAGE_SIZE, end)) break;
  }
  return 0;
}

// Copies a Go stack that the thread has switched away from. Go does not save the stack pointer when
// it switches stacks to call the vDSO, so if the saved one is not on the stack, this copies the top
// FOREIGN_STACK_SIZE bytes.
INLINE void copy_go_stack(u32 slot_id, const struct go_stack* stack) {
  u64 start = stack->saved_sp;
  if (!is_on_go_stack(stack, start)) start = stack->end - FOREIGN_STACK_SIZE;
  copy_range(slot_id, is_on_go_stack(stack, start) ? start : stack->start, stack->end);
}

INLINE void copy_live_stack(u32 slot_id, const struct slot* slot) {
  struct task_struct* task = current_task();
  const u64 sp = slot->frame.registers.value[SP_REGISTER];
  if (is_on_go_stack(&slot->go.goroutine, sp)) {
    copy_range(slot_id, sp, slot->go.goroutine.end);
    // C code on the system stack may have called back into Go.
    copy_go_stack(slot_id, &slot->go.system);
    return;
  }
  copy_go_stack(slot_id, &slot->go.goroutine);
  // C libraries put a thread's control block just above its stack, so the thread pointer marks the
  // top. Threads that Go starts without a C library are the exception.
  const bool is_main = slot->record.header.pid == slot->record.header.tid;
  struct mm_struct* memory = READ(task, mm);
  u64 top = is_main ? READ(memory, start_stack) : thread_pointer(task);
  const struct go_stack* system = &slot->go.system;
  const u64 alternate = READ(task, sas_ss_sp);
  const u64 alternate_size = READ(task, sas_ss_size);
  const bool is_on_alternate = sp - alternate < alternate_size;
  const bool is_go = is_on_alternate ? system->end != 0 : is_on_go_stack(system, sp);
  if (is_go && top - system->end > FOREIGN_STACK_SIZE) top = system->end;
  if (is_on_alternate) {
    copy_range(slot_id, sp - RED_ZONE, alternate + alternate_size);
    copy_range(slot_id, top - FOREIGN_STACK_SIZE, top);
  } else {
    copy_range(slot_id, sp - RED_ZONE,
               top - sp < MAX_STACK_SIZE ? top + 1 : sp + FOREIGN_STACK_SIZE);
  }
}

INLINE void fetch_deferred(struct slot* slot, int number) {
  struct registers* registers = &slot->frame.registers;
  if (!read_register(&slot->frame, &slot->reader, number, &registers->value[number])) {
    registers->known &= ~REGISTER_BIT(number);
  }
}

VERIFIED_ONCE int hand_off(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  void* ring = this_cpus_ring();
  if (!slot || !ring) return 0;
  fetch_deferred(slot, FP_REGISTER);
  if (UNSPOOL_X86) fetch_deferred(slot, X86_BX);
  find_go_stacks(slot_id);

  struct hand_off_record* record =
      has_room_to_copy(ring) ? bpf_ringbuf_reserve(ring, sizeof *record, 0) : NULL;
  if (!record) {
    slot->record.outcome = WALK_NO_ROOM;
    return 0;
  }
  record->header = slot->record.header;
  record->header.kind = RECORD_HAND_OFF;
  bpf_probe_read_kernel(&record->registers, sizeof record->registers, &slot->frame.registers);
  bpf_probe_read_kernel(&record->hijacked, sizeof record->hijacked, &slot->hijacked);
  record->go = slot->go;
  bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);

  slot->pages_left = settings.max_copied_pages;
  copy_live_stack(slot_id, slot);
  return 0;
}
