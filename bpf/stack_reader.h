// How a step of the walk reads the user stack: with a helper in the kernel, and through a function
// in user space.
#pragma once

#include "portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
#ifdef __cplusplus

#include <functional>
#include <optional>

namespace unspool::abi {

struct stack_reader {
  std::function<std::optional<u64>(u64 address)> read_word;
};

inline bool read_stack(stack_reader* reader, u64 address, u64* word) {
  const std::optional<u64> value = reader->read_word(address);
  *word = value.value_or(0);
  return value.has_value();
}

inline bool read_signal_context(stack_reader* reader, u64 address, struct registers* registers) {
  struct registers saved = *registers;
  for (u64 index = 0; index < SIGNAL_CONTEXT_REGISTERS; ++index) {
    u64* value = &saved.value[SIGNAL_CONTEXT_NUMBER(index)];
    if (!read_stack(reader, address + (8 * index), value)) return false;
  }
  *registers = saved;
  return true;
}

}  // namespace unspool::abi

#else

// A frame's saved registers lie just below its return address, and may be wanted after it.
enum { WINDOW_ALIGNMENT = 64, WINDOW_MARGIN = 64 };

// Holds one window of the stack, so that one helper call fetches many frames' return addresses. A
// window goes up to the end of its page, and never into the next, which might not be there.
struct stack_reader {
  u64 window_start;
  u64 window_size;
  u64 window[STACK_PAGE_SIZE / sizeof(u64)] __attribute__((aligned(WINDOW_ALIGNMENT)));
};

INLINE void forget_window(struct stack_reader* reader) { reader->window_size = 0; }

// Returns false unless the word is in the window already.
INLINE bool peek_stack(const struct stack_reader* reader, u64 address, u64* word) {
  const u64 offset = address - reader->window_start;
  u64 word_offset = offset & (STACK_PAGE_SIZE - sizeof(u64));
  OPAQUE(word_offset);  // Otherwise the compiler may use `offset`, whose range the verifier lacks.
  *word = *(const u64*)((const char*)reader->window + word_offset);
  return offset % sizeof(u64) == 0 && offset < reader->window_size;
}

INLINE bool read_stack(struct stack_reader* reader, u64 address, u64* word) {
  if (address % sizeof(u64) != 0) return false;
  if (address - reader->window_start >= reader->window_size) {
    const u64 page = address & -(u64)STACK_PAGE_SIZE;
    const u64 first = address - page > WINDOW_MARGIN ? address - WINDOW_MARGIN : page;
    u64 skipped = first & (STACK_PAGE_SIZE - WINDOW_ALIGNMENT);
    OPAQUE(skipped);
    reader->window_start = page + skipped;
    reader->window_size = STACK_PAGE_SIZE - skipped;
    if (bpf_probe_read_user(reader->window, STACK_PAGE_SIZE - skipped,
                            (const void*)(page + skipped)) != 0) {
      forget_window(reader);
      return false;
    }
  }
  peek_stack(reader, address, word);
  return true;
}

INLINE bool read_signal_context(struct stack_reader* reader, u64 address,
                                struct registers* registers) {
  forget_window(reader);
  if (bpf_probe_read_user(reader->window, SIGNAL_CONTEXT_REGISTERS * sizeof(u64),
                          (const void*)address) != 0) {
    return false;
  }
#pragma unroll
  for (int index = 0; index < SIGNAL_CONTEXT_REGISTERS; index++) {
    registers->value[SIGNAL_CONTEXT_NUMBER(index)] = reader->window[index];
  }
  return true;
}

#endif
// NOLINTEND
