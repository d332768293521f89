// The list of runtimes. It yields their enum, the dispatch in dispatch.h, and user space's
// recognisers in src/runtimes/list.cc.
//
// A row has the runtime's name, which is also its folder and namespace in src/runtimes, and four
// hooks. Each hook runs in the kernel and in user space, so it may use only walker.h and step.h.
//
//   unwind      is for a runtime with frames of its own on the machine's stack. The native walk
//               calls it for each frame in the code that the runtime has claimed. It moves the
//               registers on to the caller, or leaves them alone and returns WALK_HANDED_OFF, or
//               WALK_BETWEEN_FRAMES if user space could do no better. After a hand-off only the
//               stack is as it was at the sample, and the thread pointer is zero.
//   next_frame  is for a runtime that lists its frames after the native walk. It is called until it
//               stops returning RUNTIME_GOES_ON, and each call adds at most one frame.
//   next_text   describes the function that next_frame has just added. Each call either uses
//               add_text(), or moves on to the next text.part.
//   next_label  is for a runtime that knows what the thread is working on. It is called before the
//               native walk, until it stops returning RUNTIME_GOES_ON. It passes memory to
//               Instance::add_labels with add_piece(), and may say which task is running.
//
// Where two runtimes claim the same code, the earlier row has it.
#pragma once

#include "../portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

#define FOR_EACH_RUNTIME(ROW)                                                \
  ROW(cpython, no_unwind, cpython_next_frame, cpython_next_text, no_labels)  \
  ROW(v8, no_unwind, v8_next_frame, v8_next_text, no_labels)                 \
  ROW(ruby, ruby_unwind, ruby_next_frame, ruby_next_text, no_labels)         \
  ROW(php, php_unwind, php_next_frame, php_next_text, no_labels)             \
  ROW(pcre, pcre_unwind, no_frames, no_text, no_labels)                      \
  ROW(perl, no_unwind, perl_next_frame, perl_next_text, no_labels)           \
  ROW(luajit, luajit_unwind, luajit_next_frame, luajit_next_text, no_labels) \
  ROW(hotspot, hotspot_unwind, no_frames, no_text, no_labels)                \
  ROW(beam, beam_unwind, no_frames, no_text, no_labels)                      \
  ROW(dotnet, dotnet_unwind, no_frames, no_text, no_labels)                  \
  ROW(go, no_unwind, no_frames, no_text, go_next_label)                      \
  ROW(jit, jit_unwind, no_frames, no_text, no_labels)                        \
  ROW(otel, no_unwind, no_frames, no_text, otel_next_label)

#define RUNTIME_KIND(name, ...) RUNTIME_##name,
enum runtime_kind { RUNTIME_NONE, FOR_EACH_RUNTIME(RUNTIME_KIND) };

// starter.bpf.c leaves these out, so that a profile of the CPU pays for them only once they are
// met.
enum {
  DEFERRED_RUNTIMES = 1 << RUNTIME_ruby | 1 << RUNTIME_php | 1 << RUNTIME_pcre | 1 << RUNTIME_perl |
                      1 << RUNTIME_luajit | 1 << RUNTIME_hotspot | 1 << RUNTIME_beam |
                      1 << RUNTIME_dotnet
};

END_SHARED
// NOLINTEND

// These come last, because a runtime's header may use its own kind.
#include "beam.h"
#include "cpython.h"
#include "dotnet.h"
#include "go.h"
#include "hotspot.h"
#include "jit.h"
#include "luajit.h"
#include "otel.h"
#include "pcre.h"
#include "perl.h"
#include "php.h"
#include "ruby.h"
#include "v8.h"
