// Finds the current thread's copy of a thread-local variable. User space works out how, in
// src/runtimes/thread_local.h, and a runtime passes that on in its layout.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

struct thread_variable {
  // The variable's distance from the thread pointer, or if `module` is not zero, from the start of
  // its module's block.
  s64 offset;
  // A library that was loaded late has a block for each thread that has used it. The thread's
  // dynamic thread vector (DTV) points to those blocks, and this is the module's index in it.
  u32 module;
  s16 vector;     // Where the pointer to that vector is, from the thread pointer.
  u8 entry_size;  // The bytes in each entry of the vector.
  s8 length;      // Where the vector's length is, from its start.
};
ABI_SIZE(thread_variable, 16);

// Returns the variable's address, or zero if this thread has no copy of it yet.
INLINE u64 thread_variable_address(struct runtime_walk* walk,
                                   const struct thread_variable* variable) {
  if (variable->module == 0) return walk->thread_pointer + variable->offset;
  const u64 vector = read_word(walk, walk->thread_pointer + variable->vector);
  if (read_word(walk, vector + variable->length) < variable->module) return 0;
  const u64 block = read_word(walk, vector + (u64)variable->module * variable->entry_size);
  // glibc marks a block that it has yet to allocate with -1.
  return block == 0 || block == (u64)-1 ? 0 : block + variable->offset;
}

END_SHARED
// NOLINTEND
