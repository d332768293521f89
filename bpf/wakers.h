// Takes the stack of whatever wakes one of the target's threads. sched_waking runs in the waker,
// but may come while the thread is still on its way off the CPU, or will not leave it at all. So
// this only announces the waker. sched_wakeup (scheduler.h) always follows, after any switch, but
// may run on another CPU.
#pragma once

#include "interrupts.h"
#include "lock_waits.h"
#include "stacks.h"

// The stack belongs to no process, and `name` is all that says whose it is.
#define DISOWN_STACK(slot, name)                          \
  do {                                                    \
    const char comm[COMM_SIZE] = name;                    \
    __builtin_memcpy(slot->record.comm, comm, COMM_SIZE); \
    disown_stack(slot);                                   \
  } while (0)

INLINE void disown_stack(struct slot* slot) {
  slot->record.header.pid = 0;
  slot->record.header.tid = 0;
  slot->record.header.trigger = ABOUT_OUTSIDER;
  clear_user_stack(slot);
}

// If the slot's stack is an interrupt's, this names it as one and returns true.
VERIFIED_ONCE int name_interrupt(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return false;
  const u32 device = isolate_interrupt(slot_id);
  // The idle task wakes nobody of its own accord.
  if (device == LANDMARK_NONE && (u32)bpf_get_current_pid_tgid() != 0) return false;
  if (device == LANDMARK_TIMER) {
    DISOWN_STACK(slot, "the timer");
  } else if (device == LANDMARK_DISK) {
    DISOWN_STACK(slot, "the disk");
  } else if (device == LANDMARK_NETWORK) {
    DISOWN_STACK(slot, "the network");
  } else {
    DISOWN_STACK(slot, "an interrupt");
  }
  return true;
}

// Makes the current thread the announced waker of `task`, and the owner of the slot's stack.
// Returns false if the thread is outside our PID namespace, where we can't read its process.
VERIFIED_ONCE int announce_current_thread(u64 task, u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  struct wait_details* details = details_of(task);
  if (!slot || !details) return false;
  const u64 current = bpf_get_current_task();
  struct thread_ids ids;
  bool is_inside = is_target_process(&ids) && ids.pid != 0;
  if (ids.pid == 0 || ids.tid == 0) {
    // An exiting thread may give up its ids before it wakes its parent.
    const struct wait* own = bpf_map_lookup_elem(&waits, &current);
    if (own) ids = (struct thread_ids){own->pid, own->tid};
    is_inside = own != NULL;
  }
  details->announced.run = run_of(current, details_of(current), ids.tid);
  if (!is_inside || !is_wanted_thread(ids)) details->announced.run.task = 0;
  details->announced.releases_lock = is_releasing_lock(details);
  slot->record.header.pid = ids.pid;
  slot->record.header.tid = ids.tid;
  if (!is_inside) slot->record.header.trigger = ABOUT_OUTSIDER;
  if (ids.pid == 0) disown_stack(slot);
  return ids.pid != 0;
}

// The current thread or interrupt has begun to wake the thread of `task` and `details`.
INLINE void announce_waker(void* context, u64 task, struct wait_details* details) {
  details->announced = (struct waker){};
  const int slot_id = begin_schedulers_stack(context, (struct thread_ids){}, WAKING_ANOTHER);
  if (!name_interrupt(slot_id) && announce_current_thread(task, slot_id)) walk_user_stack(slot_id);
  details->announced.stack = send_if_new(slot_id);
  details->announced.time = bpf_ktime_get_ns();
}

INLINE void confirm_waker(struct wait_details* details) {
  details->waker = details->announced;
  details->announced = (struct waker){};
}
