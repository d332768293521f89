#include "stacks/packed_frames.h"

#include <algorithm>

namespace unspool::stacks {
namespace {

constexpr uint32_t kLowBits = 24;
constexpr uint64_t kLowMask = (1U << kLowBits) - 1;
constexpr size_t kMostBases = 1U << (32 - kLowBits);

}  // namespace

std::optional<PackedFrames> PackedFrames::of(const std::vector<Frame>& frames) {
  PackedFrames packed;
  std::vector<Frame>& bases = packed.bases_;
  packed.words_.reserve(frames.size());
  size_t index = 0;
  for (const Frame& frame : frames) {
    Frame base = frame;
    base.address &= ~kLowMask;
    if (bases.empty() || bases[index] != base) {
      index = std::ranges::find(bases, base) - bases.begin();
      if (index == kMostBases) return std::nullopt;
      if (index == bases.size()) bases.push_back(base);
    }
    packed.words_.push_back(
        static_cast<uint32_t>((index << kLowBits) | (frame.address & kLowMask)));
  }
  bases.shrink_to_fit();
  return packed;
}

std::vector<Frame> PackedFrames::unpack() const {
  std::vector<Frame> frames;
  frames.reserve(words_.size());
  for (const uint32_t word : words_) {
    frames.emplace_back(bases_[word >> kLowBits]).address |= word & kLowMask;
  }
  return frames;
}

}  // namespace unspool::stacks
