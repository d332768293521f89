// Calls the hooks of the runtime whose turn it is.
#pragma once

#include "access.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
#ifdef __cplusplus

namespace unspool::abi {
inline runtime_outcome call_next_frame(walk_id id, u8) { return id->hooks.next_frame(id); }
inline void call_next_text(walk_id id, u8) { id->hooks.next_text(id); }
inline runtime_outcome call_next_label(walk_id id, u8) {
  return id->hooks.next_label(id, id->unwinding.frame);
}
}  // namespace unspool::abi

#else

#include "list.h"

// Each hook is a global function of its own, so that the verifier checks it once and hooks do not
// add up on the BPF stack.
#define DEFINE_HOOKS(name, unwind, next_frame, next_text, next_label)                    \
  VERIFIED_ONCE int unwind_in_##name(walk_id id) {                                       \
    struct slot* slot = slot_if_enabled(id, RUNTIME_##name);                             \
    return slot ? unwind(&slot->runtime, &slot->frame, &slot->reader) : WALK_HANDED_OFF; \
  }                                                                                      \
  VERIFIED_ONCE int next_frame_in_##name(walk_id id) {                                   \
    struct slot* slot = slot_if_enabled(id, RUNTIME_##name);                             \
    return slot ? next_frame(&slot->runtime) : RUNTIME_COMPLETE;                         \
  }                                                                                      \
  VERIFIED_ONCE int next_text_in_##name(walk_id id) {                                    \
    struct slot* slot = slot_if_enabled(id, RUNTIME_##name);                             \
    if (slot) next_text(&slot->runtime);                                                 \
    return 0;                                                                            \
  }                                                                                      \
  VERIFIED_ONCE int next_label_in_##name(walk_id id) {                                   \
    struct slot* slot = slot_if_enabled(id, RUNTIME_##name);                             \
    return slot ? next_label(&slot->runtime, &slot->frame) : RUNTIME_COMPLETE;           \
  }
FOR_EACH_RUNTIME(DEFINE_HOOKS)

#ifndef IS_STARTER
#define IS_STARTER 0
#endif
#define IS_TURN_OF(name) \
  (!(IS_STARTER && (DEFERRED_RUNTIMES >> RUNTIME_##name & 1)) && kind == RUNTIME_##name)

// The comparisons of functions are made by the compiler, so a hook that a runtime does not have is
// never called, and so never loaded.
#define CALL_UNWIND(name, unwind, ...) \
  if (&unwind != &no_unwind && IS_TURN_OF(name)) return unwind_in_##name(id);
INLINE int call_unwind(walk_id id, u8 kind) {
  FOR_EACH_RUNTIME(CALL_UNWIND)
  return WALK_HANDED_OFF;
}

#define CALL_NEXT_FRAME(name, unwind, next_frame, ...) \
  if (&next_frame != &no_frames && IS_TURN_OF(name)) return next_frame_in_##name(id);
INLINE int call_next_frame(walk_id id, u8 kind) {
  FOR_EACH_RUNTIME(CALL_NEXT_FRAME)
  return RUNTIME_COMPLETE;
}

#define CALL_NEXT_TEXT(name, unwind, next_frame, next_text, ...) \
  if (&next_text != &no_text && IS_TURN_OF(name)) return next_text_in_##name(id);
INLINE int call_next_text(walk_id id, u8 kind) {
  FOR_EACH_RUNTIME(CALL_NEXT_TEXT)
  return 0;
}

#define CALL_NEXT_LABEL(name, unwind, next_frame, next_text, next_label) \
  if (&next_label != &no_labels && IS_TURN_OF(name)) return next_label_in_##name(id);
INLINE int call_next_label(walk_id id, u8 kind) {
  FOR_EACH_RUNTIME(CALL_NEXT_LABEL)
  return RUNTIME_COMPLETE;
}

// Whether a runtime has any part in the walk, rather than only labels.
#define HAS_FRAMES(name, unwind, next_frame, ...) \
  if (kind == RUNTIME_##name) return &unwind != &no_unwind || &next_frame != &no_frames;
INLINE bool has_frames(u8 kind) {
  FOR_EACH_RUNTIME(HAS_FRAMES)
  return false;
}

#endif
// NOLINTEND
