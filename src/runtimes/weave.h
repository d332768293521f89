#pragma once

#include <span>
#include <vector>

#include "runtimes/interpreter.h"

namespace unspool::runtimes {

// What a runtime's walker found on one stack. Innermost first, as everywhere.
struct Walk {
  uint64_t runtime = 0;  // Its RUNTIME_IDENTITY.
  uint32_t stack_pointer = 0;
  abi::runtime_outcome outcome = abi::RUNTIME_COMPLETE;
  std::vector<uint32_t> frame_ends;  // Of the native frames that the kernel walked.
  std::vector<abi::runtime_frame> frames;

  // `record` is a runtime_record and what follows it.
  static Walk parse(ByteSpan record);
};

struct WovenFrame {
  bool is_interpreted = false;
  uint32_t index = 0;  // Among the walk's frames, or the native ones.

  bool operator==(const WovenFrame&) const = default;
};

struct RoleAndEnd {
  Role role = Role::unrelated;
  uint32_t end = 0;
};

// Puts each interpreted frame just outside the native frame that is running it. One whose native
// frame can't be found is left out: its place in the stack would be a guess.
std::vector<WovenFrame> weave(const Walk& walk, std::span<const RoleAndEnd> natives,
                              bool show_dispatch);

}  // namespace unspool::runtimes
