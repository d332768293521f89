#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stacks/stack.h"

namespace unspool::stacks {

// Holds a stack's frames in about an eighth of their memory, as most differ from some other frame
// only in the low bits of their addresses. The thread that handles records uses it.
class PackedFrames {
 public:
  PackedFrames() = default;
  // Returns nothing if the frames have too little in common.
  static std::optional<PackedFrames> of(const std::vector<Frame>& frames);

  std::vector<Frame> unpack() const;
  bool empty() const { return words_.empty(); }
  uint64_t bytes() const {
    return (bases_.size() * sizeof(Frame)) + (words_.size() * sizeof(uint32_t));
  }

 private:
  std::vector<Frame> bases_;     // The distinct frames, once their low bits are cleared.
  std::vector<uint32_t> words_;  // For each frame, the index of its base and then its low bits.
};

}  // namespace unspool::stacks
