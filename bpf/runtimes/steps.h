// Has a runtime list its frames and describe its functions, in many small calls of its hooks. That
// keeps both the verifier's work and the depth of calls low.
#pragma once

#include "dispatch.h"
#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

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
  if (text->part == TEXT_END) text->detail = walk->detail;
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
  if (walk->text.function == 0) {
    if (walk->outcome != RUNTIME_GOES_ON) return false;
    walk->outcome = call_next_frame(id, walk->runtime.kind);
    walk->steps++;
  } else if (walk->unsent_size != 0 || walk->text.part >= TEXT_END) {
    send_next_piece(id);
  } else {
    call_next_text(id, walk->runtime.kind);
  }
  return true;
}

VERIFIED_ONCE int take_runtime_steps(walk_id id) {
  for (int i = 0; i < RUNTIME_STEPS_PER_CALL; i++) {
    if (!take_runtime_step(id)) return false;
  }
  return true;
}

// Adds the frames of walk->runtime after those that the walk holds. The caller has filled in the
// walk's fields up to native_frames, and `ends`.
INLINE void list_frames(walk_id id, struct runtime_walk* walk, struct frame_list* list) {
  walk->steps = 0;
  walk->outcome = RUNTIME_GOES_ON;
  walk->list_start = walk->frame_count;
  walk->unsent_size = 0;
  walk->text.function = 0;
  walk->text.runtime = list->runtime = runtime_identity(&walk->runtime);
  int rounds = 0;
  while (rounds < MAX_RUNTIME_STEPS / RUNTIME_STEPS_PER_CALL && take_runtime_steps(id)) rounds++;
  list->frames = walk->frame_count - walk->list_start;
  list->outcome = walk->outcome;
  if (walk->outcome == RUNTIME_GOES_ON) list->outcome = RUNTIME_TOO_DEEP;
}

enum { MAX_LABEL_STEPS = 48 };

VERIFIED_ONCE int take_label_step(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  const int outcome = call_next_label(id, walk->runtime.kind);
  walk->steps++;
  return outcome == RUNTIME_GOES_ON;
}

// Adds the pieces of walk->runtime to the context.
INLINE void list_labels(walk_id id, struct runtime_walk* walk) {
  walk->steps = 0;
  for (int i = 0; i < MAX_LABEL_STEPS && take_label_step(id); i++) {
  }
}

END_SHARED
// NOLINTEND
