#pragma once

#include <optional>

#include "elf/file.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::go {

// Where one build of Go keeps its goroutines. Each is a runtime.g, which starts with the bounds of
// its stack, the thread that is running it, and its saved registers.
struct GoroutineLayout {
  static constexpr size_t kStackStart = 0, kStackEnd = 8, kStackGuard = 16;
  static constexpr size_t kThread = 48, kSavedSp = 56, kSavedPc = 64, kSelf = 72, kSavedLink = 88;

  size_t status() const { return id - 8; }
  // The word that holds trackingSeq, which from Go 1.17 counts the times that the goroutine ran.
  size_t run_count() const { return id + 32; }
  size_t size() const { return run_count() + 8; }  // Of the part that we read.

  ElfAddress all;  // Of runtime.allgs, a slice of pointers to every g there has been.
  size_t id = 0;   // The offset of goid.
};

// Finds the layout by what it holds, since a stripped program has no symbol for it. Returns nothing
// until the runtime has started. `bias` is how far the process has moved `file`.
std::optional<GoroutineLayout> find_goroutines(const elf::File& file, uint64_t bias,
                                               const Memory& memory);

}  // namespace unspool::runtimes::go
