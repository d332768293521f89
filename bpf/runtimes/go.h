// Reads the runtime/pprof labels of the goroutine that a thread is running. Each label makes two
// pieces: its key, and then its value.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA go_layout {
  s32 current_g;      // Where the thread keeps its g, from the thread pointer; zero if not known.
  u16 m_goroutine;    // The offset of runtime.m's `curg`.
  u16 g_labels;       // The offset of runtime.g's `labels`; zero if that is not known.
  u8 labels_are_map;  // Up to Go 1.23. Since then they are a slice of pairs.
};
DEFINE_LAYOUT(go)

RUNTIME_DATA go_cursor {
  u64 labels_left;
  u64 next;  // The slice's next pair, or the map's next bucket.
  u64 buckets_left;
  u64 old_buckets;  // A map that is growing still has some labels in these.
  u64 old_bucket_count;
  u64 bucket;  // The one being read.
  u64 hashes;  // A byte for each of that bucket's cells.
  u64 cell;
};
DEFINE_CURSOR(go)

enum { GO_G_M = 48, GO_G_REGISTER = UNSPOOL_X86 ? 14 : 28, GO_STRING_SIZE = 16 };

// The layout of a map[string]string. A bucket has a byte of each cell's hash, then the keys, then
// the values, and then a pointer to the bucket that takes its overflow.
enum {
  GO_MAP_SIZE_BITS = 9,
  GO_MAP_BUCKETS = 16,
  GO_MAP_OLD_BUCKETS = 24,
  GO_BUCKET_CELLS = 8,
  GO_BUCKET_KEYS = GO_BUCKET_CELLS,
  GO_BUCKET_VALUES = GO_BUCKET_KEYS + GO_BUCKET_CELLS * GO_STRING_SIZE,
  GO_BUCKET_OVERFLOW = GO_BUCKET_VALUES + GO_BUCKET_CELLS * GO_STRING_SIZE,
  GO_BUCKET_SIZE = GO_BUCKET_OVERFLOW + 8,
  GO_LEAST_HASH = 5,  // Lower values mark a cell that is empty, or whose label has moved.
};

// `g` may be the goroutine itself, or the g of the thread's system stack or signal handler. Returns
// zero if the thread is running no goroutine, or if `g` is not a runtime.g at all.
INLINE u64 go_goroutine_of(struct runtime_walk* walk, u64 g) {
  // A read that fails costs a page fault, so null pointers are not followed.
  const u64 m = g == 0 ? 0 : read_word(walk, g + GO_G_M);
  const u64 goroutine = m == 0 ? 0 : read_word(walk, m + go_layout_of(walk)->m_goroutine);
  if (goroutine == 0 || goroutine == g) return goroutine;
  return read_word(walk, goroutine + GO_G_M) == m ? goroutine : 0;
}

// Go code keeps its g in a register. On x86-64, and wherever there is C code, the thread's own
// storage has it too, which C code leaves alone.
INLINE u64 go_find_goroutine(struct runtime_walk* walk, const struct unwind_state* frame) {
  const s32 offset = go_layout_of(walk)->current_g;
  const u64 stored =
      offset != 0 && walk->thread_pointer != 0 ? read_word(walk, walk->thread_pointer + offset) : 0;
  const u64 goroutine = go_goroutine_of(walk, stored);
  if (goroutine != 0 || (UNSPOOL_X86 && offset != 0)) return goroutine;
  return go_goroutine_of(walk, frame->registers.value[GO_G_REGISTER]);
}

// Returns false if the goroutine has no labels. User space may have chosen it already.
INLINE bool go_find_labels(struct runtime_walk* walk, const struct unwind_state* frame) {
  const struct go_layout* layout = go_layout_of(walk);
  struct go_cursor* cursor = go_cursor_of(walk);
  if (walk->task == 0) walk->task = go_find_goroutine(walk, frame);
  if (walk->task == 0 || layout->g_labels == 0) return false;
  const u64 labels = read_word(walk, walk->task + layout->g_labels);
  if (labels == 0) return false;
  if (!layout->labels_are_map) {
    read_object(walk, labels, 16);
    cursor->next = field(walk, 0);
    cursor->labels_left = field(walk, 8);
    return cursor->labels_left != 0;
  }
  read_object(walk, read_word(walk, labels), GO_MAP_OLD_BUCKETS + 8);
  cursor->labels_left = field(walk, 0);
  cursor->next = field(walk, GO_MAP_BUCKETS);
  cursor->buckets_left = 1ULL << (field(walk, GO_MAP_SIZE_BITS) & 63);
  cursor->old_buckets = field(walk, GO_MAP_OLD_BUCKETS);
  cursor->old_bucket_count = cursor->buckets_left / 2;
  cursor->bucket = 0;
  cursor->cell = GO_BUCKET_CELLS;
  return cursor->labels_left != 0;
}

// Returns false if the map has no more buckets.
INLINE bool go_open_next_bucket(struct runtime_walk* walk, struct go_cursor* cursor) {
  if (cursor->bucket != 0) cursor->bucket = read_word(walk, cursor->bucket + GO_BUCKET_OVERFLOW);
  if (cursor->bucket == 0) {
    if (cursor->buckets_left == 0) {
      cursor->next = cursor->old_buckets;
      cursor->buckets_left = cursor->old_bucket_count;
      cursor->old_buckets = 0;
    }
    if (cursor->next == 0) return false;
    cursor->bucket = cursor->next;
    cursor->next += GO_BUCKET_SIZE;
    cursor->buckets_left--;
  }
  cursor->hashes = read_word(walk, cursor->bucket);
  cursor->cell = 0;
  return true;
}

INLINE bool go_add_string(struct runtime_walk* walk, u64 address) {
  return read_object(walk, address, GO_STRING_SIZE) &&
         add_piece(id_of(walk), field(walk, 0), field(walk, 8));
}

INLINE enum runtime_outcome go_next_label(struct runtime_walk* walk,
                                          const struct unwind_state* frame) {
  struct go_cursor* cursor = go_cursor_of(walk);
  if (walk->steps == 0 && !go_find_labels(walk, frame)) return RUNTIME_COMPLETE;
  u64 key = cursor->next;
  u64 value = key + GO_STRING_SIZE;
  if (go_layout_of(walk)->labels_are_map) {
    if (cursor->cell >= GO_BUCKET_CELLS && !go_open_next_bucket(walk, cursor)) {
      return RUNTIME_COMPLETE;
    }
    const u64 cell = cursor->cell++;
    if ((u8)(cursor->hashes >> 8 * cell) < GO_LEAST_HASH) return RUNTIME_GOES_ON;
    key = cursor->bucket + GO_BUCKET_KEYS + cell * GO_STRING_SIZE;
    value = cursor->bucket + GO_BUCKET_VALUES + cell * GO_STRING_SIZE;
  } else {
    cursor->next += 2 * GO_STRING_SIZE;
  }
  const bool has_room = go_add_string(walk, key) && go_add_string(walk, value);
  return has_room && --cursor->labels_left != 0 ? RUNTIME_GOES_ON : RUNTIME_COMPLETE;
}

END_SHARED
// NOLINTEND
