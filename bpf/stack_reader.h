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

enum { WINDOW_SIZE = 1024 };

// Holds one window of the stack, so that one helper call fetches several frames' return addresses.
struct stack_reader {
  u64 window_start;
  u64 window[WINDOW_SIZE / sizeof(u64)] __attribute__((aligned(64)));  // This speeds up the copy.
};

INLINE bool read_stack(struct stack_reader* reader, u64 address, u64* word) {
  // An aligned window never crosses into a page that might not be there.
  const u64 start = address & -(u64)WINDOW_SIZE;
  if (address % sizeof(u64) != 0) return false;
  if (start != reader->window_start) {
    const bool failed = bpf_probe_read_user(reader->window, WINDOW_SIZE, (const void*)start) != 0;
    reader->window_start = failed ? -1 : start;
    if (failed) return false;
  }
  *word = reader->window[address % WINDOW_SIZE / sizeof(u64)];
  return true;
}

INLINE bool read_signal_context(struct stack_reader* reader, u64 address,
                                struct registers* registers) {
  reader->window_start = -1;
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
