// What a runtime's hooks are written with: reading the process, adding frames, describing
// functions, and passing on labels. list.h says what the hooks are.
#pragma once

#include "../hash.h"
#include "access.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { MAX_NAME_LENGTH = 1024, MAX_LINE_TABLE_SIZE = 64 << 10 };

// Each defines the function NAME_layout_of() or NAME_cursor_of(), which gives the walk's words as
// the runtime's own `struct NAME_layout` or `struct NAME_cursor`. Declare those with RUNTIME_DATA.
#define RUNTIME_DATA struct __attribute__((may_alias))
#define DEFINE_LAYOUT(name)                                                              \
  INLINE const struct name##_layout* name##_layout_of(const struct runtime_walk* walk) { \
    ASSERT_FITS(struct name##_layout, walk->runtime.layout);                             \
    return (const struct name##_layout*)walk->runtime.layout;                            \
  }
#define DEFINE_CURSOR(name)                                                  \
  INLINE struct name##_cursor* name##_cursor_of(struct runtime_walk* walk) { \
    ASSERT_FITS(struct name##_cursor, walk->cursor);                         \
    return (struct name##_cursor*)walk->cursor;                              \
  }

#ifdef __cplusplus
#define ASSERT_FITS(type, room) static_assert(sizeof(type) <= sizeof(room))
typedef u64 unaligned_word __attribute__((may_alias, aligned(1)));
#else
#define ASSERT_FITS(type, room) _Static_assert(sizeof(type) <= sizeof(room), #type " is too large")
// If the compiler knew that such a word may be unaligned, it would load it a byte at a time.
typedef u64 unaligned_word;
#endif

// Returns zero if the word can't be read.
INLINE u64 read_word(struct runtime_walk* walk, u64 address) {
  u64 word;
  read_target(walk, &word, sizeof word, address);
  return word;
}

// Reads the start of an object for field(). One read is much cheaper than one for each field.
INLINE bool read_object(struct runtime_walk* walk, u64 address, u8 size) {
  return read_target(walk, walk->object, size, address);
}

// A field may be narrower than a word: the caller casts the result.
INLINE u64 field(const struct runtime_walk* walk, u8 offset) {
  return *(const unaligned_word*)((const u8*)walk->object + offset);
}

// `thread_id` is what pthread_self() gave: the thread pointer on x86-64, and a little below it on
// arm64. Going by that needs no knowledge of the C library.
INLINE bool is_this_thread(const struct runtime_walk* walk, u64 thread_id) {
  enum { MAX_CONTROL_BLOCK_SIZE = 4096 };
  return walk->thread_pointer - thread_id < (UNSPOOL_X86 ? 1 : MAX_CONTROL_BLOCK_SIZE);
}

// The C library puts a thread's control block at the top of its stack, except for the main thread,
// whose stack is above all others.
INLINE bool is_on_this_stack(const struct runtime_walk* walk, u64 address) {
  return address >= walk->stack_pointer &&
         (address < walk->thread_pointer || walk->thread_pointer < walk->stack_pointer);
}

// Returns false if there is no room.
INLINE bool append_entry(struct runtime_walk* walk, u64 function, s32 position, u32 anchor) {
  u64 index = walk->frame_count;
  OPAQUE(index);
  if (index >= MAX_RUNTIME_FRAMES) return false;
  walk->frames[index].function = function;
  walk->frames[index].position = position;
  walk->frames[index].anchor = anchor;
  walk->frame_count++;
  walk->hash = mix(walk->hash, function + (u32)position + ((u64)anchor << 32));
  return true;
}

// For the unwind hook: passes two values that it read from the frame, such as a method and a
// position in it, to Instance::identify. Returns the hook's outcome, if it finds the caller.
INLINE enum walk_outcome note_frame(struct runtime_walk* walk, u64 function, s32 position) {
  // A process whose runtimes have no layouts sends no runtime_record, so the note would go nowhere.
  if (walk->runtime.kind == 0) return WALK_GOES_ON;
  return append_entry(walk, function, position, walk->native_frames) ? WALK_GOES_ON : WALK_TOO_DEEP;
}

// For the unwind hook: says that this rule holds at the frame's address for as long as its mapping
// does. The kernel then caches it as it does a table's, and seldom calls the hook there again.
INLINE void keep_rule(struct runtime_walk* walk, struct rule rule) {
  __builtin_memcpy(&walk->lasting_rule, &rule, sizeof rule);
}

// For the next_frame hook. `identity` must differ between any two functions that the process has
// had, even at one address. If the function is new to user space, next_text is called for it next.
INLINE enum runtime_outcome add_frame(struct runtime_walk* walk, u64 identity, s32 position) {
  const u64 function = mix(identity, walk->key_seed) | 1;
  if (!append_entry(walk, function, position, ANCHOR_AS_CALLER)) return RUNTIME_TOO_DEEP;
  if (!is_described(walk, function)) {
    walk->text.function = function;
    walk->text.index = 0;
    walk->text.part = TEXT_NAME;
    walk->text.width = 0;
  }
  return RUNTIME_GOES_ON;
}

// Sets the anchor of the frame that was last added, unless it has one. The frames before it that
// have none are run by the same native frame.
INLINE void anchor_frames(struct runtime_walk* walk, u32 anchor) {
  if (walk->frame_count == walk->list_start) return;
  struct runtime_frame* last = &walk->frames[(walk->frame_count - 1) % MAX_RUNTIME_FRAMES];
  if (last->anchor != ANCHOR_AS_CALLER) return;
  last->anchor = anchor;
  walk->hash++;
}

INLINE enum runtime_outcome end_chain(struct runtime_walk* walk) {
  return append_entry(walk, 0, 0, ANCHOR_END_OF_CHAIN) ? RUNTIME_GOES_ON : RUNTIME_TOO_DEEP;
}

// For the next_frame hook: passes a value that is not a frame to Instance::take_hint. Set the last
// frame's anchor first.
INLINE void add_hint(struct runtime_walk* walk, s32 kind, u64 value) {
  append_entry(walk, value, kind, ANCHOR_HINT);
}

// For the next_text hook: adds up to `most` characters at `address` to the part being described.
INLINE void add_text(struct runtime_walk* walk, u64 address, u64 length, u64 most, u16 width) {
  walk->unsent_address = address;
  walk->unsent_size = (length < most ? length : most) * width;
  walk->text.width = width;
}

// Moves on to a part, and adds up to `most` bytes to it.
INLINE void add_bytes(struct runtime_walk* walk, enum text_part part, u64 address, u64 size,
                      u64 most) {
  add_text(walk, address, size, most, 1);
  walk->text.part = part;
  walk->text.width = TEXT_AS_BYTES;
}

// Does the same for text that ends in a zero byte. User space cuts it there.
INLINE void add_c_string(struct runtime_walk* walk, enum text_part part, u64 address) {
  enum { PAGE = 4096, MOST = 512 };
  u8 last;
  const bool can_read_all = read_target(walk, &last, sizeof last, address + MOST - 1);
  add_bytes(walk, part, address, can_read_all ? MOST : PAGE - address % PAGE, MOST);
}

INLINE void fail_description(struct runtime_walk* walk, u64 unreadable_address) {
  walk->text.part = TEXT_UNREADABLE;
  walk->text.detail = unreadable_address;
  walk->unsent_size = 0;
}

// For the next_label hook: adds the first MAX_PIECE_SIZE of some bytes to the thread's context.
// User space can read a constant for itself, from the runtime's file. Returns false if there is no
// room.
INLINE bool add_piece(struct runtime_walk* walk, u64 address, u64 size, bool is_constant) {
  u64 first = walk->context_size / sizeof(u64);
  OPAQUE(first);
  OPAQUE(size);
  if (first >= MAX_CONTEXT_SIZE / sizeof(u64)) return false;
  if (size > MAX_PIECE_SIZE) size = MAX_PIECE_SIZE;
  u64* bytes = &walk->pieces[first + 1];
  bytes[size / sizeof(u64)] = 0;  // The padding goes into the context's key.
  const bool is_absent = !is_constant && size != 0 && !read_target(walk, bytes, size, address);
  const struct context_piece piece = {(u32)size, walk->runtime.kind, is_constant || is_absent};
  __builtin_memcpy(&walk->pieces[first], &piece, sizeof piece);
  walk->has_absent_piece |= is_absent;
  if (piece.is_by_address) {
    bytes[0] = address;
    size = sizeof address;
  }
  walk->context_size += sizeof piece + (size + 7) / 8 * 8;
  return true;
}

// These stand in for the hooks that a runtime does not need.
INLINE enum walk_outcome no_unwind(__attribute__((unused)) struct runtime_walk* walk,
                                   __attribute__((unused)) struct unwind_state* frame,
                                   __attribute__((unused)) struct stack_reader* reader) {
  return WALK_HANDED_OFF;
}
INLINE enum runtime_outcome no_frames(__attribute__((unused)) struct runtime_walk* walk) {
  return RUNTIME_COMPLETE;
}
INLINE void no_text(struct runtime_walk* walk) { walk->text.part = TEXT_END; }
INLINE enum runtime_outcome no_labels(__attribute__((unused)) struct runtime_walk* walk,
                                      __attribute__((unused)) const struct unwind_state* frame) {
  return RUNTIME_COMPLETE;
}

END_SHARED
// NOLINTEND
