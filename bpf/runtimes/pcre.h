// Steps over the code that PCRE2 compiles PHP's regular expressions to, which has no frame pointer.
#pragma once

#include "jit.h"
#include "return_search.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Each is an address in PHP's file. One of them is zero.
RUNTIME_DATA pcre_layout {
  u64 matcher;          // The function that calls compiled code, if PHP has its own copy of PCRE2.
  u64 matcher_pointer;  // Otherwise, where the loader leaves that function's address.
};
DEFINE_LAYOUT(pcre)

// The code saves five registers, and then takes more stack the more groups its pattern has.
INLINE enum walk_outcome pcre_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                     struct stack_reader* reader) {
  enum {
    MATCHER_SIZE = 1024,
    MOST_SEARCHES = 16,
    SEARCHED_SIZE = 8 * MOST_SEARCHED_SLOTS,
    SAVED_FP = -5,
    SAVED_BX = -1
  };
  if (!UNSPOOL_X86 || walk->runtime.kind == 0) return jit_unwind(walk, frame, reader);
  const struct pcre_layout* layout = pcre_layout_of(walk);
  const u64 bias = walk->runtime.bias;
  const u64 matcher =
      layout->matcher ? bias + layout->matcher : read_word(walk, bias + layout->matcher_pointer);
  const u64 sp = frame->registers.value[SP_REGISTER];
  u64 slot = 0;
  for (u64 i = 0; i < MOST_SEARCHES && slot == 0; i++) {
    slot = find_return_slot(id_of(walk), sp + i * SEARCHED_SIZE, -1, matcher, MATCHER_SIZE);
  }
  if (slot == 0) return jit_unwind(walk, frame, reader);
  return step_to_return_slot(frame, reader, slot, SAVED_FP, SAVED_BX);
}

END_SHARED
// NOLINTEND
