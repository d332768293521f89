// Reads the record in which an OpenTelemetry SDK says which span a thread is working on (OTEP
// 4947). The whole record makes one piece.
#pragma once

#include "thread_local.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA otel_layout {
  struct thread_variable record;  // The pointer `otel_thread_ctx_v1`.
};
DEFINE_LAYOUT(otel)

// The record is followed by its attributes. Each has a byte for the index of its key, a byte for
// the size of its value, and then the value.
struct otel_thread_record {
  u8 trace_id[16];
  u8 span_id[8];
  u8 is_valid;  // Only 1 counts as true.
  u8 trace_flags;
  u16 attributes_size;
};
ABI_SIZE(otel_thread_record, 28);

INLINE enum runtime_outcome otel_next_label(struct runtime_walk* walk,
                                            __attribute__((unused))
                                            const struct unwind_state* frame) {
  if (walk->thread_pointer == 0) return RUNTIME_COMPLETE;
  const u64 variable = thread_variable_address(walk, &otel_layout_of(walk)->record);
  const u64 address = variable == 0 ? 0 : read_word(walk, variable);
  struct otel_thread_record record;
  if (address != 0 && read_target(walk, &record, sizeof record, address) && record.is_valid == 1) {
    add_piece(walk, address, sizeof record + record.attributes_size, false);
  }
  return RUNTIME_COMPLETE;
}

END_SHARED
// NOLINTEND
