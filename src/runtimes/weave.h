#pragma once

#include <span>
#include <vector>

#include "runtimes/findings.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes {

struct WovenFrame {
  bool is_interpreted = false;
  // Among the list's frames if it is interpreted, or else among the native ones.
  uint32_t index = 0;
  uint32_t runner = 0;  // The index of the native frame that is running an interpreted one.

  bool operator==(const WovenFrame&) const = default;
};

struct RoleAndEnd {
  Role role = Role::unrelated;
  uint32_t end = 0;  // The low half of the stack address where the native frame ends.
};

// Puts each interpreted frame just outside the native frame that is running it. A frame whose
// native frame can't be found is left out, since its position would be a guess. `stack_pointer` is
// where the first of `natives` starts.
std::vector<WovenFrame> weave(const FrameList& list, uint32_t stack_pointer,
                              std::span<const RoleAndEnd> natives, bool show_dispatch);

}  // namespace unspool::runtimes
