// Tells whether a kernel stack is an interrupt's, and what for. An interrupt runs on behalf of no
// thread, so the thread that it happens to hit must not be blamed for what it does. Only the stack
// can say which device it serves, or that a soft interrupt is the current thread's own work. This
// code runs in the scheduler's tracepoints, with interrupts off.
#pragma once

#include "slot.h"
#include "wait_abi.h"

const volatile struct landmarks landmarks SEC(".rodata.landmarks") = {};

// How near to a soft interrupt's entry is the function that let it run, if a thread did so. Any
// further, and the frame could belong to code that a hard interrupt hit.
#ifdef __TARGET_ARCH_arm64
enum { FRAMES_TO_ENABLE = 8 };  // Changing to the interrupt stack takes three of them.
#else
enum { FRAMES_TO_ENABLE = 5 };
#endif

INLINE u32 landmark_at(u64 return_address) {
  const u64 bit = landmark_bit(return_address);
  if (!(landmarks.nearby[bit / 64] >> (bit % 64) & 1)) return LANDMARK_NONE;
  u64 index = 0;
  for (u64 step = MAX_LANDMARKS / 2; step > 0; step /= 2) {
    if (landmarks.all[(index + step) % MAX_LANDMARKS].start < return_address) index += step;
    OPAQUE(index);
  }
  const volatile struct landmark* found = &landmarks.all[index % MAX_LANDMARKS];
  return return_address - found->start <= found->size ? found->kind : LANDMARK_NONE;
}

VERIFIED_ONCE u32 landmark_of_frame(u32 slot_id, u64 index) {
  const struct slot* slot = slot_by_id(slot_id);
  OPAQUE(index);
  if (!slot || index >= MAX_KERNEL_FRAMES || index >= slot->record.kernel_frames) {
    return LANDMARK_NONE;
  }
  return landmark_at(slot->frames[index]);
}

// Returns the index of the innermost frame from `first` up to `end` whose landmark is one of the
// bits of `kinds`, or else `end`.
VERIFIED_ONCE u32 find_landmark(u32 slot_id, u32 first, u32 end, u32 kinds) {
  for (u32 i = 0; i < MAX_KERNEL_FRAMES; i++) {
    if (first + i >= end) break;
    if (kinds >> (landmark_of_frame(slot_id, first + i) % 32) & 1) return first + i;
  }
  return end;
}

// If the slot's kernel stack is an interrupt's, this removes the frames of the code that was
// interrupted, and returns the landmark of the device, or LANDMARK_HANDLER if there is none.
// Otherwise it returns LANDMARK_NONE.
VERIFIED_ONCE u32 isolate_interrupt(u32 slot_id) {
  enum {
    ENTRIES = 1 << LANDMARK_HANDLER | 1 << LANDMARK_SOFT,
    DEVICES = 1 << LANDMARK_TIMER | 1 << LANDMARK_DISK | 1 << LANDMARK_NETWORK,
  };
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return LANDMARK_NONE;
  const u32 entry = find_landmark(slot_id, 0, slot->record.kernel_frames, ENTRIES);
  if (entry >= slot->record.kernel_frames) return LANDMARK_NONE;

  // A thread that sends to this machine delivers the packet itself, in a soft interrupt.
  const u32 beyond = entry + FRAMES_TO_ENABLE;
  if (find_landmark(slot_id, 0, entry, 1 << LANDMARK_LOOPBACK) < entry &&
      find_landmark(slot_id, entry, beyond, 1 << LANDMARK_SOFT_ENABLE) < beyond) {
    return LANDMARK_NONE;
  }
  slot->record.kernel_frames = entry + 1;
  const u32 device = find_landmark(slot_id, 0, entry, DEVICES);
  return device < entry ? landmark_of_frame(slot_id, device) : LANDMARK_HANDLER;
}
