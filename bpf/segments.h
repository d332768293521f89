// The segments are the arrays that user space allocates tables and views from. Tests that search a
// table in user space pass its words as the segment.
#pragma once

#include "portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
#ifdef __cplusplus

namespace unspool::abi {
using segment_ref = const u32*;
inline u32 segment_word(segment_ref segment, u32 position) { return segment[position]; }
}  // namespace unspool::abi

#else

typedef void* segment_ref;  // One of the maps in `segments`.

struct segment {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(map_flags, BPF_F_MMAPABLE | BPF_F_INNER_MAP);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(u32));
  __uint(value_size, sizeof(struct block));
};

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
  __uint(max_entries, MAX_SEGMENTS);
  __type(key, u32);
  __array(values, struct segment);
} segments SEC(".maps");

// Returns the item of `words` words at `position`. The position must be a multiple of `words`, so
// that the item does not cross into another block.
INLINE const void* segment_item(void* segment, u32 position, u32 words) {
  const u32 index = position / BLOCK_WORDS;
  const struct block* block = bpf_map_lookup_elem(segment, &index);
  return block ? &block->words[position & (BLOCK_WORDS - words)] : NULL;
}

static inline u32 segment_word(segment_ref segment, u32 position) {
  const u32* word = segment_item(segment, position, 1);
  return word ? *word : 0;
}

#endif
// NOLINTEND
