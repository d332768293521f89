// The steps of a fetch plan that loop. Each run of one handles a word, a string or a buffer, and
// then has the machine run the same step again, so the verifier has no loop to follow.
#pragma once

#include "hash.h"
#include "plan_machine.h"

PLAN_INLINE void plan_repeat_if(struct plan_machine* machine, int has_more, __u64 progress) {
  machine->cursor = has_more ? machine->cursor + progress : 0;
  if (has_more) machine->next--;
}

// Returns how many bytes of the text at the step's offset were read.
PLAN_INLINE __u64 plan_text_size(const struct plan_step* step, const __u64* data) {
  const __u64 length = plan_word(data, step->at);
  return length < step->number ? length : step->number;
}

PLAN_INLINE void plan_hash(struct plan_machine* machine, const struct plan_step* step, int is_kept,
                           const __u64* data) {
#ifdef __cplusplus
  using unspool::abi::mix;
#endif
  const __u64 size = step->b ? sizeof(__u64) + plan_text_size(step, data) : step->number;
  const __u64 left = is_kept ? size - machine->cursor : 0;
  __u64 word = plan_word(data, step->at + machine->cursor);
  if (left < sizeof word) word &= ((__u64)1 << (left * 8)) - 1;
  // The second round keeps a change in one word from being undone by a change in the next.
  machine->value = mix(mix(machine->value, word), left);
  plan_repeat_if(machine, left > sizeof word, sizeof word);
}

// `value` holds the positions that have been reached. Each run takes one word of the text.
PLAN_INLINE void plan_match(struct plan_machine* machine, const struct plan_step* step,
                            const __u64* data) {
  const __u32 table = machine->next;
  const __u64 done = (step->b * sizeof(__u64)) + machine->cursor;
  if (plan_text_size(step, data) < done) machine->failed = 1;
  const __u64 left = machine->failed ? 0 : plan_text_size(step, data) - done;
  const __u64 stars = plan_table_row(table + PLAN_GLOB_STARS);
  const __u64 wild = plan_table_row(table + PLAN_GLOB_WILD);
  __u64 reached = machine->cursor == 0 ? 1 : machine->value;
  __u64 word = plan_word(data, step->at + sizeof(__u64) + done);
  for (__u64 i = 0; i < sizeof word && i < left; i++, word >>= 8) {
    const __u64 is_later_byte = (word >> 7) & (~word >> 6) & 1;
    reached = ((reached << 1) & plan_table_row(table + (__u8)word)) |
              (reached & (stars | (wild & -is_later_byte)));
  }
  const __u64 end = plan_table_row(table + PLAN_GLOB_END);
  const int is_settled = reached == 0 || (reached & end & stars) != 0;
  const int has_more = !is_settled && left > sizeof word;
  plan_repeat_if(machine, has_more, sizeof word);
  machine->value = has_more ? reached : (reached & end) != 0;
  if (has_more) return;
  machine->next += PLAN_GLOB_ROWS;
  // The answer may depend on the part of a long text that was not read.
  if (!is_settled && plan_word(data, step->at) > step->number) machine->failed = 1;
}

// `length` is the word at the step's offset. Each run takes one string.
PLAN_INLINE void plan_copy_texts(struct plan_machine* machine, const struct plan_step* step,
                                 __u64* length, __u64* data) {
  if (machine->cursor == 0) *length = 0;
  const __u64 slot = machine->value + (machine->cursor * sizeof(__u64));
  __u64 text = 0;
  if (machine->failed || plan_read(&text, sizeof text, slot, plan_in_kernel(step, slot))) {
    machine->failed = 1;
    text = 0;
  }
  if (text != 0) {
    __u8* to = (__u8*)data + plan_at_most(step->at + sizeof(__u64) + *length, PLAN_DATA_SIZE);
    // Two bytes more than the room tell a string that is cut from one that just fits.
    const __u64 room = plan_at_most(step->number + 2 - *length, PLAN_MAX_READ);
    long size = plan_read_text(to, room, text, plan_in_kernel(step, text));
    if (size <= 0) {
      to[0] = PLAN_UNREAD_TEXT;
      to[1] = 0;
      size = 2;
    }
    *length += size;
  }
  plan_repeat_if(machine, text != 0 && *length <= step->number, 1);
}

// `length` is the word at the step's offset. Each run takes one buffer.
PLAN_INLINE void plan_gather(struct plan_machine* machine, const struct plan_step* step,
                             __u64* length, __u64* data) {
  struct {
    __u64 start;
    __u64 size;
  } buffer = {0, 0};
  if (machine->cursor == 0) *length = 0;
  const __u64 done = *length;
  const int has_buffer = !machine->failed && done < machine->held && done <= step->number &&
                         machine->cursor < plan_word(data, step->at - sizeof(__u64));
  if (has_buffer) {
    long status =
        plan_read(&buffer, sizeof buffer, machine->value + (machine->cursor * sizeof buffer), 0);
    if (buffer.size > machine->held - done) buffer.size = machine->held - done;
    *length += buffer.size;
    if (buffer.size > step->number - done) buffer.size = step->number - done;
    __u8* to = (__u8*)data + plan_at_most(step->at + sizeof(__u64) + done, PLAN_DATA_SIZE);
    if (buffer.size)
      status |= plan_read(to, plan_at_most(buffer.size, PLAN_MAX_READ), buffer.start, 0);
    if (status < 0) machine->failed = 1;
  }
  plan_repeat_if(machine, has_buffer, 1);
}
