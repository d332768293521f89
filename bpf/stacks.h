// What a trigger's programs call. They either send the current stack as a sample, or give it a key
// and add to a tally under that key.
#pragma once

#include "kernel_stacks.h"
#include "walk.h"

// Remembers which stacks user space has been sent, by the high bits of their keys. Forgetting one
// only means sending it again, so this needs no lock.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, u64);
} sent_stacks SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct tally_key);
  __type(value, struct tally);
} tallies SEC(".maps");

// User space writes this.
volatile struct live_settings live SEC(".data.live") = {};

// This bit marks the key of a stack that no later stack will share.
enum { STACK_IS_ONE_OFF = 2 };

enum stack_extent { USER_STACK_ONLY, WITH_KERNEL_STACK };

// Returns the id of a claimed slot that holds the kernel's part of the stack, or -1.
INLINE int begin_stack(void* context, struct thread_ids ids, u8 trigger, enum stack_extent extent) {
  const int slot_id = claim_slot();
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return -1;
  slot->record.header = new_header(RECORD_STACK, trigger, ids);
  slot->record.header.slot = slot_id;
  bpf_get_current_comm(slot->record.comm, COMM_SIZE);
  slot->record.kernel_frames = 0;
  if (extent == WITH_KERNEL_STACK) unwind_kernel_stack(context, slot);
  return slot_id;
}

// Does the same in one of the scheduler's tracepoints. `situation` is the state of a thread that is
// leaving its CPU, or WAKING_ANOTHER.
enum { WAKING_ANOTHER = -1 };
INLINE int begin_schedulers_stack(void* context, struct thread_ids ids, u64 situation) {
  const int slot_id = begin_stack(context, ids, TRIGGER_SCHEDULER, USER_STACK_ONLY);
  struct slot* slot = slot_by_id(slot_id);
  if (slot) find_schedulers_kernel_stack(context, slot_id, slot, situation);
  return slot_id;
}

// Returns the id of a claimed slot that holds the stack, or -1.
INLINE int capture_stack(void* context, struct thread_ids ids, u8 trigger,
                         enum stack_extent extent) {
  const int slot_id = begin_stack(context, ids, trigger, extent);
  walk_user_stack(slot_id);
  return slot_id;
}

INLINE bool emit_stack(struct slot* slot) {
  u64 frames = slot->record.kernel_frames + slot->record.user_frames;
  OPAQUE(frames);
  if (frames > MAX_KERNEL_FRAMES + MAX_USER_FRAMES) return false;
  // Frames with notes are named from their process, which may be about to exit. A stack with a key
  // comes only once, so it is worth a wake-up.
  const bool is_perishable =
      slot->has_runtime_frames && slot->runtime.record.notes != 0 && slot->record.key != 0;
  bool urgent = slot->lacks_table || slot->record.outcome == WALK_NO_ROOM || is_perishable;
  u64 size = sizeof slot->record + frames * sizeof(u64);
  if (settings.reads_labels && slot->has_context && slot->record.key == 0) {
    size += append_context(slot, frames);
    urgent |= slot->runtime.has_absent_piece;
  }
  return (!slot->has_runtime_frames || emit_runtime_frames(slot->record.header.slot)) &&
         emit(&slot->record, size, urgent);
}

// Sends the current stack as `count` samples of `value` in all, and counts them as taken or lost.
INLINE void sample_stack(void* context, struct thread_ids ids, u8 trigger, u16 event, u16 count,
                         u64 value, enum stack_extent extent) {
  count_taken(trigger, count);
  struct slot* slot = slot_by_id(capture_stack(context, ids, trigger, extent));
  bool sent = false;
  if (slot) {
    slot->record.key = 0;
    slot->record.event = event;
    slot->record.count = count;
    slot->record.value = value;
    sent = emit_stack(slot);
    release_slot(slot);
  }
  if (!sent) count_lost(trigger, count);
}

VERIFIED_ONCE u64 stack_key(u32 slot_id) {
  const struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  const struct stack_record* record = &slot->record;
  // If user space is to finish the walk, we can't tell which stacks are equal, so each has a new
  // key.
  if (record->outcome == WALK_HANDED_OFF || record->outcome == WALK_NO_ROOM) {
    return mix(mix(0, record->header.time), slot_id) | STACK_IS_ONE_OFF;
  }
  u64 key = mix(mix(slot->hash, record->space), record->view_version);
  key = mix(mix(key, ((const u64*)record->comm)[0]), ((const u64*)record->comm)[1]);
  key = mix(key, (u64)record->header.pid << 8 | record->outcome);
  if (slot->has_runtime_frames) key = mix(key, slot->runtime.hash);
  for (u32 i = 0; i < MAX_KERNEL_FRAMES && i < record->kernel_frames; i++) {
    key = mix(key, slot->frames[i]);
  }
  return (key | 1) & ~(u64)STACK_IS_ONE_OFF;
}

// Returns the word that holds `key` if user space has been sent that key, or null.
INLINE u64* sent_word_for(u64 key) {
  const u32 index = key >> (64 - SENT_STACK_BITS);
  return bpf_map_lookup_elem(&sent_stacks, &index);
}

// Returns a key for the slot's stack in its context, or zero if it was lost. Where every request
// has a context of its own, the stack is still sent only once.
VERIFIED_ONCE u64 send_context_if_new(u32 slot_id, u64 stack) {
  const u64 key = (hash_context(slot_id, stack) & ~(u64)STACK_IS_ONE_OFF) | 1;
  u64* sent = sent_word_for(key);
  if (!sent || (*sent != key && !emit_context(slot_id, key))) return 0;
  if (*sent != key) *sent = key;
  return key;
}

VERIFIED_ONCE u64 send_if_new(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  u64 key = stack_key(slot_id);
  u64* sent = sent_word_for(key);
  slot->record.key = key;
  if (!sent || (*sent != key && !emit_stack(slot))) {
    key = 0;
  } else if (*sent != key) {
    *sent = key;
  }
  if (settings.reads_labels && key != 0 && slot->has_context) {
    key = send_context_if_new(slot_id, key);
  }
  release_slot(slot);
  return key;
}

// Returns a key by which later records can name the current stack and context, or zero if it was
// lost. Only the first of many equal stacks crosses the ring.
INLINE u64 define_stack(void* context, struct thread_ids ids, u8 trigger,
                        enum stack_extent extent) {
  return send_if_new(capture_stack(context, ids, trigger, extent));
}

// Adds one sample of `value` to the tally of `key`, and counts it as taken or lost. A sample that
// is a wait gives the time that it began as `since`, and any other zero. The function is not
// inlined so that its record does not take up the BPF stack of a caller that also walks.
static __attribute__((noinline)) void add_to_keyed_tally(const struct tally_key* key, u32 pid,
                                                         u64 value, u64 since) {
  count_taken(key->trigger, 1);
  const u64 until = since == 0 ? 0 : since + value;
  if (key->stack != 0) {
    struct tally* tally = bpf_map_lookup_elem(&tallies, key);
    if (tally) {
      __sync_fetch_and_add(&tally->count, 1);
      __sync_fetch_and_add(&tally->sum, value);
      // The key holds the thread, and one thread's waits come one at a time.
      if (since != 0) tally->until = until;
      return;
    }
    struct tally_record record = {.key = *key, .tally = {1, value, since, until}};
    if (bpf_map_update_elem(&tallies, key, &record.tally, BPF_NOEXIST) == 0) return;
    record.header = new_header(RECORD_TALLY, key->trigger, (struct thread_ids){pid, key->tid});
    if (emit(&record, sizeof record, false)) return;
  }
  count_lost(key->trigger, 1);
}

// Does the same for a sample that has no cause.
INLINE void add_to_tally(struct thread_ids ids, u64 stack, u8 trigger, u32 event, u16 tag,
                         u64 value, u64 since) {
  const struct tally_key key = {stack, 0, 0, ids.tid, event, live.tally_epoch, trigger, tag};
  add_to_keyed_tally(&key, ids.pid, value, since);
}
