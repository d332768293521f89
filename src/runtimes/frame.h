#pragma once

#include <cstdint>
#include <utility>

#include "process/mapped_file.h"
#include "runtimes/code.h"
#include "unspool/profile.h"

namespace unspool::runtimes {

// One call on a stack, before it has a name.
struct Frame {
  const process::MappedFile* file = nullptr;  // Null for the kernel and for code without a file.
  uint64_t address = 0;  // An ELF address in `file`; without one, a runtime address.
  profile::FrameKind kind = profile::FrameKind::native;
  // If a runtime names the frame, this is its code, and `address` is a position in that code.
  const Code* code = nullptr;

  bool operator==(const Frame&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {  // NOLINT(*-identifier-naming)
    return Hash::combine(std::move(hash), frame.file, frame.address, frame.kind, frame.code);
  }
};

}  // namespace unspool::runtimes
