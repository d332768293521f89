// Drives a runtime's walker in small steps, which keeps both the verifier's work and the depth of
// calls low. A runtime supplies two functions:
//   NAME_step       moves on, calling add_frame() at most once, and returns a runtime_outcome
//   NAME_next_text  goes on describing the function just added: add_text(), or the next text.part
#pragma once

#include "cpython.h"
#include "v8.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum { RUNTIME_STEPS_PER_CALL = 96, MAX_RUNTIME_STEPS = 96 * RUNTIME_STEPS_PER_CALL };

// If the ring is full the description is dropped, and the next sample of the function repeats it.
VERIFIED_ONCE int send_next_piece(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return 0;
  struct text_record* text = &walk->text;
  u64 size = walk->unsent_size;
  OPAQUE(size);
  if (size > TEXT_PIECE_SIZE) size = TEXT_PIECE_SIZE;
  if (size != 0 && !read_target(walk, walk->piece, size, walk->unsent_address)) {
    fail_description(walk, walk->unsent_address);
    return 0;
  }
  if (text->part == TEXT_END) text->detail = walk->first_line;
  text->size = size;
  const bool was_sent = send_text(walk, size);
  text->index++;
  walk->unsent_address += size;
  walk->unsent_size = was_sent ? walk->unsent_size - size : 0;
  if (was_sent && text->part == TEXT_END) mark_described(walk, text->function);
  if (!was_sent || text->part >= TEXT_END) text->function = 0;
  return 0;
}

// Returns false once there is nothing left to do.
VERIFIED_ONCE int take_runtime_step(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  const bool is_python = walk->runtime.kind == RUNTIME_CPYTHON;
  if (walk->text.function == 0) {
    if (walk->record.outcome != RUNTIME_GOES_ON) return false;
    walk->record.outcome = is_python ? cpython_step(id) : v8_step(id);
    walk->steps++;
  } else if (walk->unsent_size != 0 || walk->text.part >= TEXT_END) {
    send_next_piece(id);
  } else {
    is_python ? cpython_next_text(id) : v8_next_text(id);
  }
  return true;
}

VERIFIED_ONCE int take_runtime_steps(walk_id id) {
  for (int i = 0; i < RUNTIME_STEPS_PER_CALL; i++) {
    if (!take_runtime_step(id)) return false;
  }
  return true;
}

// The caller has filled in the fields up to is_handed_off, and the ends of the native frames.
INLINE void walk_runtime(walk_id id, struct runtime_walk* walk) {
  walk->steps = 0;
  walk->hash = 0;
  walk->unsent_size = 0;
  walk->text.function = 0;
  walk->text.runtime = walk->record.runtime = RUNTIME_IDENTITY(walk->runtime);
  walk->record.stack_pointer = walk->stack_pointer;
  walk->record.frames = 0;
  walk->record.outcome = RUNTIME_GOES_ON;
  for (int i = 0; i < MAX_RUNTIME_STEPS / RUNTIME_STEPS_PER_CALL; i++) {
    if (!take_runtime_steps(id)) return;
  }
  walk->record.outcome = RUNTIME_TOO_DEEP;
}

// NOLINTEND
