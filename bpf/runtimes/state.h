// The state of one walk of a runtime's frames, and what every runtime's walker builds on.
// User space compiles the walkers too, so they reach the outside only through what is declared
// here.
#pragma once

#include "../hash.h"
#include "abi.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum { OBJECT_SIZE = 256, MAX_NAME_LENGTH = 1024, MAX_PENDING_STRINGS = 16 };

struct cpython_cursor {
  u64 interpreter, thread;  // The next to look at, while searching for this thread's state.
  u64 has_subinterpreters;
  u64 frame, cframe;
  u64 name, file, lines;  // Of the function being described.
};

struct v8_cursor {
  u64 frame_start;
  u64 name, file;  // Of the function being described.
  u64 pending;     // How many of `strings` make up the rest of the present part, the last first.
  u64 strings[MAX_PENDING_STRINGS];
};

struct runtime_walk {
  struct runtime runtime;
  u64 key_seed;  // Differs between processes, and between generations of one.
  u64 thread_pointer;
  u64 stack_pointer;
  u64 is_handed_off;  // The native walk stopped short.
  u64 steps;          // Of the runtime's own.
  u64 hash;           // Of the frames so far.
  union {
    struct cpython_cursor cpython;
    struct v8_cursor v8;
  } cursor;
  u64 object[OBJECT_SIZE / sizeof(u64) + 1];  // The last one read.

  u64 first_line;  // Of the function being described, which is text.function unless that is zero.
  u64 unsent_address, unsent_size;
  struct text_record text;  // Its width is zero until the runtime has begun on the first part.
  u8 piece[TEXT_PIECE_SIZE];

  struct runtime_record record;
  u32 words[MAX_USER_FRAMES + MAX_RUNTIME_FRAMES * sizeof(struct runtime_frame) / sizeof(u32)];
};

// The verifier allows a function only scalars, so in the kernel a walk is known by its slot's id.
#ifdef __cplusplus
typedef struct runtime_walk* walk_id;
typedef u64 unaligned_word __attribute__((may_alias, aligned(1)));
#else
typedef u32 walk_id;
typedef u64 unaligned_word;  // Told the truth, the compiler would load it a byte at a time.
#endif

// Defined by whoever includes this.
INLINE struct runtime_walk* walk_of(walk_id id);
// Fills `out` with zeros if it fails.
INLINE bool read_target(struct runtime_walk* walk, void* out, u64 size, u64 address);
INLINE bool send_text(struct runtime_walk* walk, u64 piece_size);
INLINE bool is_described(struct runtime_walk* walk, u64 function);
INLINE void mark_described(struct runtime_walk* walk, u64 function);
// A word kept for this thread from one walk to the next, unless another takes it. May be null.
INLINE u64* thread_memo(struct runtime_walk* walk);

// Zero if it can't be read.
INLINE u64 read_word(struct runtime_walk* walk, u64 address) {
  u64 word;
  read_target(walk, &word, sizeof word, address);
  return word;
}

// One read fetches all the fields that are wanted of an object.
INLINE bool read_object(struct runtime_walk* walk, u64 address, u8 size) {
  return read_target(walk, walk->object, size, address);
}

// A field may be narrower than a word: the caller casts the result.
INLINE u64 field(const struct runtime_walk* walk, u8 offset) {
  return *(const unaligned_word*)((const u8*)walk->object + offset);
}

INLINE u64 frame_position(const struct runtime_walk* walk, u64 index) {
  return (walk->record.native_frames + 1U) / 2 * 2 + index * 4;
}

INLINE struct runtime_frame* frame_at(struct runtime_walk* walk, u64 index) {
  u64 position = frame_position(walk, index);
  OPAQUE(position);
  if (position > sizeof walk->words / sizeof(u32) - 4) return 0;
  return (struct runtime_frame*)&walk->words[position];
}

// Sets the anchor of the last frame added, unless it has one.
INLINE void anchor_frames(struct runtime_walk* walk, u32 anchor) {
  struct runtime_frame* last = walk->record.frames ? frame_at(walk, walk->record.frames - 1U) : 0;
  if (!last || last->anchor != ANCHOR_AS_CALLER) return;
  last->anchor = anchor;
  walk->hash++;
}

// `identity` must differ between any two functions that the process has had, even at one address.
// If user space has yet to hear of this one, the runtime is asked for its texts next.
INLINE enum runtime_outcome add_frame(struct runtime_walk* walk, u64 identity, s32 position) {
  struct runtime_frame* frame = frame_at(walk, walk->record.frames);
  if (!frame || walk->record.frames >= MAX_RUNTIME_FRAMES) return RUNTIME_TOO_DEEP;
  const u64 function = mix(identity, walk->key_seed) | 1;
  frame->function = function;
  frame->position = position;
  frame->anchor = ANCHOR_AS_CALLER;
  walk->record.frames++;
  walk->hash = mix(walk->hash, function + (u32)position);
  if (!is_described(walk, function)) {
    walk->text.function = function;
    walk->text.index = 0;
    walk->text.part = TEXT_NAME;
    walk->text.width = 0;
  }
  return RUNTIME_GOES_ON;
}

INLINE enum runtime_outcome end_chain(struct runtime_walk* walk) {
  struct runtime_frame* mark = frame_at(walk, walk->record.frames);
  if (!mark || walk->record.frames >= MAX_RUNTIME_FRAMES) return RUNTIME_TOO_DEEP;
  mark->function = 0;
  mark->position = 0;
  mark->anchor = ANCHOR_END_OF_CHAIN;
  walk->record.frames++;
  walk->hash++;
  return RUNTIME_GOES_ON;
}

// Has these characters sent as more of the present part.
INLINE void add_text(struct runtime_walk* walk, u64 address, u64 length, u64 most, u16 width) {
  walk->unsent_address = address;
  walk->unsent_size = (length < most ? length : most) * width;
  walk->text.width = width;
}

INLINE void fail_description(struct runtime_walk* walk, u64 unreadable_address) {
  walk->text.part = TEXT_UNREADABLE;
  walk->text.detail = unreadable_address;
  walk->unsent_size = 0;
}

// NOLINTEND
