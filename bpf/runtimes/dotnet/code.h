// Finds the .NET method that has an address, through the runtime's own maps. The unwind hook and
// user space's naming both use this.
#pragma once

#include "../walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA dotnet_layout {
  u64 debugger_table;  // g_dacTable, in the runtime's file. Its first word leads to the range map.
};
DEFINE_LAYOUT(dotnet)

// A RangeSection: a heap of code that was compiled at run time, a ReadyToRun image, or stubs.
struct dotnet_section {
  u64 start, end;
  u64 flags;
  u64 manager;
  u64 module;  // If it is an image.
  u64 heap;    // If it is a heap.
};
enum { DOTNET_COLLECTIBLE = 1, DOTNET_HEAP = 2, DOTNET_STUBS = 4 };

// A RUNTIME_FUNCTION: a method's body, or one of its exception handlers. Each field is a distance
// from the start of the section. arm64 has no `end`, and only user space reads this there.
struct dotnet_function {
  u32 start, end, unwind_info;
};
enum { DOTNET_FUNCTION_SIZE = UNSPOOL_X86 ? 12 : 8 };

// Where fields are in the header of a method that was compiled at run time.
enum {
  DOTNET_HEADER_DEBUG_INFO = 0,
  DOTNET_HEADER_METHOD = 24,
  DOTNET_HEADER_FUNCTION_COUNT = 32,
  DOTNET_HEADER_FUNCTIONS = 36,
};

// What has been learnt of a frame, from its unwind codes or its epilogue.
struct dotnet_frame {
  s64 size;                // From the register `base` to the return address.
  s64 fp_saved, bx_saved;  // Where each is saved, from `base`; or DOTNET_UNSAVED or DOTNET_LOST.
  u64 base;                // A register's number.
  u64 next, end;           // The addresses of the bytes that are still to be decoded.
};

RUNTIME_DATA dotnet_cursor {
  // The runtime seldom touches an image's tables, so the kernel may find them out of memory. User
  // space's reading brings them in.
  u64 has_failed_read;
  struct dotnet_section section;
  u64 header;     // Zero in an image.
  u64 functions;  // The method's table of functions, or the whole image's.
  u64 index;      // Which of those has the address.
  struct dotnet_function function;
  struct dotnet_frame frame;
};
DEFINE_CURSOR(dotnet)

INLINE bool dotnet_read(struct runtime_walk* walk, void* out, u64 size, u64 address) {
  const bool is_read = read_target(walk, out, size, address);
  dotnet_cursor_of(walk)->has_failed_read |= !is_read;
  return is_read;
}

INLINE u64 dotnet_word(struct runtime_walk* walk, u64 address) {
  u64 word;
  dotnet_read(walk, &word, sizeof word, address);
  return word;
}

// The map is a tree with a level for each byte of an address from bit 17 on. Its leaves are lists.
// The lowest bit of each pointer is a flag.
VERIFIED_ONCE int dotnet_find_section(walk_id id, u64 address) {
  enum { TOP_SHIFT = 49, LEAF_SHIFT = 17, LONGEST_LIST = 32 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  u64 node = dotnet_word(walk, walk->runtime.bias + dotnet_layout_of(walk)->debugger_table);
  for (int shift = TOP_SHIFT; shift >= LEAF_SHIFT && node != 0; shift -= 8) {
    node = dotnet_word(walk, node + 8 * (u8)(address >> shift)) & -2;
  }
  struct dotnet_section* section = &dotnet_cursor_of(walk)->section;
  for (int i = 0; i < LONGEST_LIST && node != 0; i++) {
    struct {
      u64 next, start, end, section;
    } fragment;
    dotnet_read(walk, &fragment, sizeof fragment, node);
    if (address - fragment.start < fragment.end - fragment.start) {
      return dotnet_read(walk, section, sizeof *section, fragment.section);
    }
    node = fragment.next & -2;
  }
  return false;
}

// A heap's map has a word for each 256 bytes of code, and in that a nibble for each 32, highest
// first. A nibble is zero, or says where in its bytes a method starts. From .NET 10, a word whose
// last nibble is over 8 is instead the start of the method that covers all its bytes.
enum { DOTNET_BYTES_PER_WORD = 256, DOTNET_BYTES_PER_NIBBLE = 32, DOTNET_WORDS_PER_CALL = 48 };
enum { DOTNET_NO_START = 1 };

// Returns the last start that is not after `offset`, in the same word of the map; or
// DOTNET_NO_START.
VERIFIED_ONCE u64 dotnet_start_in_word(u64 word, u64 offset) {
  if ((word & 15) > 8) return (word & -16) + 4 * ((word & 15) - 9);
  u64 start = DOTNET_NO_START;
  for (u64 index = 0; index < 8; index++) {
    const u64 nibble = word >> (28 - 4 * index) & 15;
    const u64 candidate =
        (offset & -DOTNET_BYTES_PER_WORD) + index * DOTNET_BYTES_PER_NIBBLE + 4 * (nibble - 1);
    if (nibble != 0 && candidate <= offset) start = candidate;
  }
  return start;
}

// Looks back through some words of the map.
VERIFIED_ONCE u64 dotnet_start_before(walk_id id, u64 map, u64 offset) {
  struct runtime_walk* walk = walk_of(id);
  for (int i = 0; walk && i < DOTNET_WORDS_PER_CALL && (s64)offset >= 0; i++) {
    u32 word;
    dotnet_read(walk, &word, sizeof word, map + 4 * (offset / DOTNET_BYTES_PER_WORD));
    const u64 start = dotnet_start_in_word(word, offset);
    if (start != DOTNET_NO_START) return start;
    offset = (offset & -DOTNET_BYTES_PER_WORD) - 1;
  }
  return DOTNET_NO_START;
}

// Finds the table of the method in a heap that has the address. Returns its length, or zero.
INLINE u64 dotnet_table_in_heap(struct runtime_walk* walk, struct dotnet_cursor* at, u64 address) {
  enum { HEAP_MAP = 32, MOST_CALLS = 48, LAST_STUB_KIND = 15 };
  struct {
    u64 base, words;
  } map;
  dotnet_read(walk, &map, sizeof map, at->section.heap + HEAP_MAP);
  u64 offset = address - map.base;
  u64 start = DOTNET_NO_START;
  for (int i = 0; i < MOST_CALLS && start == DOTNET_NO_START; i++) {
    start = dotnet_start_before(id_of(walk), map.words, offset);
    offset = (offset | (DOTNET_BYTES_PER_WORD - 1)) - DOTNET_WORDS_PER_CALL * DOTNET_BYTES_PER_WORD;
  }
  if (start == DOTNET_NO_START) return 0;
  at->header = dotnet_word(walk, map.base + start - 8);
  if (at->header <= LAST_STUB_KIND) return 0;
  at->functions = at->header + DOTNET_HEADER_FUNCTIONS;
  return (u32)dotnet_word(walk, at->header + DOTNET_HEADER_FUNCTION_COUNT);
}

// An image's table is its PE exception directory. Returns its length.
INLINE u64 dotnet_table_in_image(struct runtime_walk* walk, struct dotnet_cursor* at) {
  enum { PE_HEADER_POINTER = 0x3c, EXCEPTION_DIRECTORY = 160 };
  const u64 image = at->section.start;
  const u64 header = image + (u32)dotnet_word(walk, image + PE_HEADER_POINTER);
  const u64 directory = dotnet_word(walk, header + EXCEPTION_DIRECTORY);
  at->header = 0;
  at->functions = image + (u32)directory;
  return (directory >> 32) / DOTNET_FUNCTION_SIZE;
}

// Finds the last function in the table that does not start after the address.
VERIFIED_ONCE int dotnet_search_table(walk_id id, u64 count, u64 address) {
  enum { MOST_HALVINGS = 24 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct dotnet_cursor* at = dotnet_cursor_of(walk);
  const u64 offset = address - at->section.start;
  at->index = 0;
  for (int i = 0; i < MOST_HALVINGS && count > 1; i++) {
    const u64 half = count / 2;
    const u64 entry = at->functions + DOTNET_FUNCTION_SIZE * (at->index + half);
    if ((u32)dotnet_word(walk, entry) <= offset) at->index += half;
    count -= half;
  }
  dotnet_read(walk, &at->function, DOTNET_FUNCTION_SIZE,
              at->functions + DOTNET_FUNCTION_SIZE * at->index);
  return offset >= at->function.start && (!UNSPOOL_X86 || offset < at->function.end);
}

// Fills in the cursor. Returns false for a stub, for code that is not .NET's, and if a read fails.
INLINE bool dotnet_find_function(struct runtime_walk* walk, u64 address) {
  struct dotnet_cursor* at = dotnet_cursor_of(walk);
  at->has_failed_read = false;
  if (!dotnet_find_section(id_of(walk), address) || (at->section.flags & DOTNET_STUBS))
    return false;
  const u64 count = at->section.flags & DOTNET_HEAP ? dotnet_table_in_heap(walk, at, address)
                                                    : dotnet_table_in_image(walk, at);
  return count != 0 && dotnet_search_table(id_of(walk), count, address) && !at->has_failed_read;
}

END_SHARED
// NOLINTEND
