#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace unspool::unwind {

// Lists every reason for which a stack can be cut short. The columns are the identifier, the text
// in "[truncated: TEXT]", the remedy, and the remedy to give instead if Unspool lacks root's
// rights. A test checks docs/truncation.md against this list.
#define UNSPOOL_TRUNCATIONS(X)                                                                    \
  X(no_unwind_info, "no unwind info",                                                             \
    "build that code with -fasynchronous-unwind-tables or -fno-omit-frame-pointer", "")           \
  X(bad_unwind_info, "bad unwind info", "the outermost frame's .cfi directives need mending", "") \
  X(unknown_code, "unknown code",                                                                 \
    "a return address led to no code: the stack or the outermost frame's rules are wrong", "")    \
  X(unreadable_file, "file unreadable",                                                           \
    "the file is damaged, or went with its process before it could be opened; -v says which",     \
    "run as root, so that deleted and private files open")                                        \
  X(stack_not_copied, "stack not copied",                                                         \
    "a larger --buffer allows larger copies, up to 1M with BPF and 60K with perf",                \
    "run as root, so that stacks are walked in the kernel")                                       \
  X(page_absent, "stack page absent",                                                             \
    "a few are normal after a fork; for more, check for swapping",                                \
    "a few are normal after a fork; for more, run as root")                                       \
  X(too_deep, "too deep", "the innermost 2,048 frames are kept; look for runaway recursion", "")  \
  X(kernel_too_deep, "kernel stack too deep",                                                     \
    "the innermost 127 kernel frames are kept, or kernel.perf_event_max_stack if that is less",   \
    "")                                                                                           \
  X(code_replaced, "code replaced", "the program replaced its code during the sample", "")        \
  X(process_events_lost, "process events lost",                                                   \
    "events were lost that say what code was loaded, while Unspool was stopped or short of CPU",  \
    "")                                                                                           \
  X(buffer_full, "buffer full", "try a larger --buffer or a lower -F", "")                        \
  X(stack_switch, "stack switch", "the runtime left no link to the stack that it came from", "")  \
  X(between_frames, "between frames",                                                             \
    "a few are normal: the runtime was moving, building or removing a frame", "")                 \
  X(unknown_runtime, "unknown runtime",                                                           \
    "a warning says why the runtime can't be read, unless it had only just started", "")          \
  X(wait_lost, "wait lost",                                                                       \
    "the critical path ends where the record of a wait was lost; try a larger --buffer", "")      \
  X(history_full, "history full",                                                                 \
    "the critical path is kept for up to 4 million waits and ticks; record a shorter run", "")    \
  X(task_not_read, "task not read", "there were too many busy tasks to read all in time", "")     \
  X(cut_by_runtime, "cut by runtime", "Go keeps 128 frames, or GODEBUG=profstackdepth=N", "")     \
  X(no_frame_pointer, "no frame pointer", "drop --unwind fp, or build with frame pointers", "")   \
  X(not_recorded, "not recorded", "give perf record --call-graph dwarf, or use unspool record",   \
    "")                                                                                           \
  X(is_32_bit, "32-bit process", "only 64-bit processes are walked", "")

// How a walk ended.
enum class Ending : uint8_t {
  complete,
  no_user_stack,
#define X(id, text, remedy, without_root) id,
  UNSPOOL_TRUNCATIONS(X)
#undef X
};

struct Truncation {
  Ending ending;
  std::string_view reason;
  std::string_view remedy;
  std::string_view remedy_without_root;  // Empty if rights make no difference.
};

inline constexpr std::array kTruncations{
#define X(id, text, remedy, without_root) Truncation{Ending::id, text, remedy, without_root},
    UNSPOOL_TRUNCATIONS(X)
#undef X
};

// Returns null unless `ending` is a truncation.
constexpr const Truncation* truncation_of(Ending ending) {
  for (const Truncation& truncation : kTruncations) {
    if (truncation.ending == ending) return &truncation;
  }
  return nullptr;
}

}  // namespace unspool::unwind
