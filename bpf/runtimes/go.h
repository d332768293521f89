// Reads the runtime/pprof labels of the goroutine that a thread is running. Each label makes two
// pieces: its key, and then its value. Most of the cost is in the number of reads.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA go_layout {
  u64 constants;  // Where the program's string literals are, and their size.
  u64 constants_size;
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
  u64 bucket;  // The one that was last read.
};
DEFINE_CURSOR(go)

enum { GO_G_M = 48, GO_G_REGISTER = UNSPOOL_X86 ? 14 : 28, GO_STRING_SIZE = 16 };

// The layout of a map[string]string. A bucket has a word with a byte of each cell's hash, then the
// keys, then the values, and then a pointer to the bucket that takes its overflow.
enum {
  GO_MAP_SIZE_BITS = 9,
  GO_MAP_BUCKETS = 16,
  GO_MAP_OLD_BUCKETS = 24,
  GO_BUCKET_CELLS = 8,
  GO_BUCKET_OVERFLOW = 8 + 2 * GO_BUCKET_CELLS * GO_STRING_SIZE,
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

INLINE u64 go_labels_of(struct runtime_walk* walk, u64 g) {
  const u16 offset = go_layout_of(walk)->g_labels;
  return g == 0 || offset == 0 ? 0 : read_word(walk, g + offset);
}

// Sets walk->task, and returns that goroutine's labels. Go code keeps its g in a register. On
// x86-64, and wherever there is C code, the thread's own storage has it too, which C leaves alone.
INLINE u64 go_find_goroutine(struct runtime_walk* walk, const struct unwind_state* frame) {
  const s32 offset = go_layout_of(walk)->current_g;
  const u64 stored =
      offset != 0 && walk->thread_pointer != 0 ? read_word(walk, walk->thread_pointer + offset) : 0;
  // Only a goroutine has labels.
  const u64 labels = go_labels_of(walk, stored);
  walk->task = labels != 0 ? stored : go_goroutine_of(walk, stored);
  if (walk->task == stored && stored != 0) return labels;
  if (stored == 0) walk->task = go_goroutine_of(walk, frame->registers.value[GO_G_REGISTER]);
  return go_labels_of(walk, walk->task);
}

// Returns false if the goroutine has no labels. User space may have chosen it already.
INLINE bool go_find_labels(struct runtime_walk* walk, const struct unwind_state* frame) {
  const struct go_layout* layout = go_layout_of(walk);
  struct go_cursor* cursor = go_cursor_of(walk);
  const u64 labels =
      walk->task != 0 ? go_labels_of(walk, walk->task) : go_find_goroutine(walk, frame);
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
  return cursor->labels_left != 0;
}

// Reads the map's next bucket into walk->object. Returns false if there are no more.
INLINE bool go_read_bucket(struct runtime_walk* walk, struct go_cursor* cursor) {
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
  return read_target(walk, walk->object, GO_BUCKET_OVERFLOW, cursor->bucket);
}

// Does the same with as many of the slice's pairs as a bucket has cells.
INLINE bool go_read_pairs(struct runtime_walk* walk, struct go_cursor* cursor) {
  u64 count = cursor->labels_left;
  OPAQUE(count);
  if (count > GO_BUCKET_CELLS) count = GO_BUCKET_CELLS;
  const u64 first = cursor->next;
  cursor->next += count * 2 * GO_STRING_SIZE;
  return read_target(walk, walk->object, count * 2 * GO_STRING_SIZE, first);
}

// Adds the string whose pointer and size are at that word of walk->object.
VERIFIED_ONCE int go_add_string(walk_id id, u64 word) {
  struct runtime_walk* walk = walk_of(id);
  OPAQUE(word);
  if (!walk || word >= OBJECT_SIZE / sizeof(u64)) return false;
  const struct go_layout* layout = go_layout_of(walk);
  const u64 address = walk->object[word];
  const bool is_constant =
      address - walk->runtime.bias - layout->constants < layout->constants_size;
  return add_piece(walk, address, walk->object[word + 1], is_constant);
}

INLINE enum runtime_outcome go_next_label(struct runtime_walk* walk,
                                          const struct unwind_state* frame) {
  struct go_cursor* cursor = go_cursor_of(walk);
  if (walk->steps == 0 && !go_find_labels(walk, frame)) return RUNTIME_COMPLETE;
  const bool is_map = go_layout_of(walk)->labels_are_map;
  if (!(is_map ? go_read_bucket(walk, cursor) : go_read_pairs(walk, cursor)))
    return RUNTIME_COMPLETE;
  for (u64 cell = 0; cell < GO_BUCKET_CELLS; cell++) {
    if (is_map && (u8)(walk->object[0] >> 8 * cell) < GO_LEAST_HASH) continue;
    const u64 key = is_map ? 1 + 2 * cell : 4 * cell;
    const u64 value = key + (is_map ? 2 * GO_BUCKET_CELLS : 2);
    const bool has_room = go_add_string(id_of(walk), key) && go_add_string(id_of(walk), value);
    if (!has_room || --cursor->labels_left == 0) return RUNTIME_COMPLETE;
  }
  return RUNTIME_GOES_ON;
}

END_SHARED
// NOLINTEND
