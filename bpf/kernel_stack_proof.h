// Proves that the kernel's stack is one that its unwinder has found before. The tests compile this
// for the host too.
//
// A kernel function's frame has a fixed size. So if each return address of an earlier stack is at
// the same distance from the innermost frame as it was then, the stack is the same. The unwinder
// does not say where it found them, so at first every word that could be one is made a mark, which
// must hold. Most are stale. Each time that the unwinder finds the same stack again, the marks that
// no longer hold are dropped, which leaves the true ones.
#pragma once

#include "portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum {
  MAX_PROVED_FRAMES = 32,
  MAX_MARKS = 96,
  MAX_PROVED_WORDS = 512,
  // The program itself and its caller, whose return addresses lie below the words that are read.
  MAX_FRAMES_BELOW = 3,
};

struct mark {
  u32 position;  // In words.
  u32 address;   // The low half: the high half of a kernel function's is all ones.
};

struct known_kernel_stack {
  u64 key;
  u32 frame_count;
  u32 mark_count;  // It is above MAX_MARKS if there were too many to keep.
  u64 is_proof;    // The marks cover the frames.
  u64 frames[MAX_PROVED_FRAMES];
  struct mark marks[MAX_MARKS];  // In order of position.
};

// The words of a stack, innermost first. The array has room for MAX_PROVED_WORDS.
struct stack_words {
  const u64* words;
  u64 count;
};

// x86-64 keeps the kernel, its modules and BPF programs in this range.
INLINE bool may_be_kernel_code(u64 word) { return word - 0xffffffff80000000 < 0x7f000000; }

INLINE bool mark_holds(struct mark mark, struct stack_words stack) {
  return mark.position < stack.count &&
         stack.words[mark.position % MAX_PROVED_WORDS] == (0xffffffff00000000 | mark.address);
}

INLINE bool all_marks_hold(const struct known_kernel_stack* known, struct stack_words stack) {
  NOT_UNROLLED
  for (u64 i = 0; i < MAX_MARKS && i < known->mark_count; i++) {
    if (!mark_holds(known->marks[i], stack)) return false;
  }
  return true;
}

// The count is read from memory each time, so that the verifier does not follow each of its values.
INLINE void add_mark(struct known_kernel_stack* known, struct mark mark) {
  const u64 index = *(volatile u32*)&known->mark_count;
  known->mark_count = index + 1;
  if (index < MAX_MARKS) known->marks[index] = mark;
}

INLINE void mark_if_code(struct known_kernel_stack* known, const u64* words, u64 position) {
  const u64 word = words[position % MAX_PROVED_WORDS];
  const struct mark mark = {(u32)position, (u32)word};
  if (may_be_kernel_code(word)) add_mark(known, mark);
}

INLINE void drop_broken_marks(struct known_kernel_stack* known, struct stack_words stack) {
  const u64 count = known->mark_count;
  known->mark_count = 0;
  NOT_UNROLLED
  for (u64 i = 0; i < MAX_MARKS && i < count; i++) {
    if (mark_holds(known->marks[i], stack)) add_mark(known, known->marks[i]);
  }
}

// Returns false if a true mark has been dropped, because a frame's size does vary. That is allowed
// only of the frame that takes a system call, which kernels pad at random. Its caller is the
// outermost frame, and is proved by its place at the top of the stack instead.
INLINE bool marks_cover_frames(const struct known_kernel_stack* known, volatile u64* uncovered) {
  if (known->mark_count > MAX_MARKS || known->frame_count <= MAX_FRAMES_BELOW + 1) return false;
  *uncovered = known->frame_count - 1;
  NOT_UNROLLED
  for (u64 i = 0; i < MAX_MARKS && i < known->mark_count; i++) {
    u64 index = known->mark_count - 1 - i;
    OPAQUE(index);
    const u64 left = *uncovered;
    if (index >= MAX_MARKS || left == 0) break;
    if (known->marks[index].address == (u32)known->frames[(left - 1) % MAX_PROVED_FRAMES]) {
      *uncovered = left - 1;
    }
  }
  return *uncovered <= MAX_FRAMES_BELOW;
}

END_SHARED
// NOLINTEND
