// Finds the current thread's copy of a thread-local variable. User space works out how, in
// src/runtimes/thread_local.h, and a runtime passes that on in its layout.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// In an executable the linker has fixed where a variable is. In a library the loader decides, and
// writes one of these where a relocation says.
enum tls_model {
  TLS_LOCAL_EXEC,    // Nothing: there is no relocation.
  TLS_INITIAL_EXEC,  // An offset from the thread pointer.
  TLS_DYNAMIC,       // A module's index: both the general and the local dynamic model.
  TLS_DESCRIPTOR,    // A function and its argument (TLSDESC).
};

struct thread_variable {
  s64 offset;      // From the place that the relocation gives, or else from the thread pointer.
  u64 relocation;  // Its address in the runtime's file.
  u8 model;        // A tls_model.
  // A library that was loaded late has a block for each thread that has used it. The thread's
  // dynamic thread vector (DTV) points to those blocks.
  s8 vector;      // Where the pointer to that vector is, from the thread pointer.
  u8 entry_size;  // The bytes in each entry of the vector.
  s8 length;      // Where the vector's length is, from its start.
  u32 words;      // For thread_word_to_try(): how many words from there on may be the variable.
};
ABI_SIZE(thread_variable, 24);

// Returns the variable's address, or zero if this thread has no copy of it yet.
INLINE u64 thread_variable_address(struct runtime_walk* walk,
                                   const struct thread_variable* variable) {
  enum { LARGEST_STATIC_OFFSET = 4 << 20 };  // No pointer is this low.
  if (variable->model == TLS_LOCAL_EXEC) return walk->thread_pointer + variable->offset;
  s64 written[2];
  read_target(walk, written, sizeof written, walk->runtime.bias + variable->relocation);
  if (written[0] == 0) return 0;  // The loader has yet to relocate the library.
  if (variable->model == TLS_INITIAL_EXEC)
    return walk->thread_pointer + written[0] + variable->offset;
  if (variable->model == TLS_DYNAMIC) {
    written[1] = 0;
  } else if (written[1] < LARGEST_STATIC_OFFSET) {
    return walk->thread_pointer + written[1] + variable->offset;
  } else {
    read_target(walk, written, sizeof written,
                written[1]);  // A module, and an offset in its block.
  }
  const u64 vector = read_word(walk, walk->thread_pointer + variable->vector);
  if (read_word(walk, vector + variable->length) < (u64)written[0]) return 0;
  const u64 block = read_word(walk, vector + (u64)written[0] * variable->entry_size);
  // glibc marks a block that it has yet to allocate with -1.
  return block == 0 || block == (u64)-1 ? 0 : block + written[1] + variable->offset;
}

// A stripped file may not say which of its thread-local words is the one that a runtime needs. Its
// next_frame hook then tries one at each step, beginning with the one that it last remembered.
struct thread_search {
  u64 first;  // The address of the first word.
  u64 index;  // Which word is being tried.
};

// Returns false once every word has been tried.
INLINE bool thread_word_to_try(struct runtime_walk* walk, const struct thread_variable* variable,
                               struct thread_search* search, u64* word) {
  if (walk->steps == 0) {
    const u64* memo = thread_memo(walk);
    search->first = thread_variable_address(walk, variable);
    search->index = memo && *memo < variable->words ? *memo : 0;
  } else {
    search->index = walk->steps - 1;
  }
  if (search->first == 0 || search->index >= variable->words) return false;
  *word = read_word(walk, search->first + 8 * search->index);
  return true;
}

INLINE void remember_thread_word(struct runtime_walk* walk, const struct thread_search* search) {
  u64* memo = thread_memo(walk);
  if (memo) *memo = search->index;
}

END_SHARED
// NOLINTEND
