#include "bpf/kernel_stack_proof.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace unspool::capture {
namespace {

constexpr uint64_t kCode = 0xffffffff81000000;
using Frames = std::vector<uint64_t>;  // Innermost first.

// A thread's kernel stack, in which each call leaves behind what earlier ones wrote. The function
// that a return address is in has a frame of 2 to 17 words, as the address's low bits say.
class Stack {
 public:
  // The second frame from the top is padded as a system call's is, and so is that at `uneven`.
  abi::stack_words call(const Frames& frames, size_t uneven = 0) {
    size_t position = abi::MAX_PROVED_WORDS;
    for (size_t index = frames.size(); index-- > kFramesBelow;) {
      if (index + 1 != frames.size()) position -= 1 + (frames[index] % 16);
      if (index + 2 == frames.size() || index == uneven) position -= 2 * (random_() % 32);
      words_.at(--position) = frames[index];
    }
    const size_t start = position - kBelowContext;
    for (size_t index = 0; index < kFramesBelow; ++index)
      words_.at(start - 1 - index) = frames[index];
    return {&words_.at(start), abi::MAX_PROVED_WORDS - start};
  }

 private:
  static constexpr size_t kFramesBelow = 2;
  static constexpr size_t kBelowContext = 6;
  std::array<uint64_t, 2UL * abi::MAX_PROVED_WORDS> words_{};
  std::mt19937_64 random_{1};
};

// Does what bpf/kernel_stacks.h does with one entry of its cache.
class Cache {
 public:
  // Returns the frames that were proved, or none if the unwinder had to be asked for `truth`.
  Frames take(abi::stack_words stack, const Frames& truth) {
    Frames known(known_.frames, known_.frames + known_.frame_count);
    if (known_.is_proof != 0 && abi::all_marks_hold(&known_, stack)) return known;
    if (known == truth && known_.mark_count <= abi::MAX_MARKS) {
      abi::drop_broken_marks(&known_, stack);
    } else {
      known_ = {.frame_count = static_cast<uint32_t>(truth.size())};
      std::ranges::copy(truth, known_.frames);
      for (uint64_t at = 0; at < stack.count; ++at) abi::mark_if_code(&known_, stack.words, at);
    }
    known_.is_proof = abi::marks_cover_frames(&known_, &known_.is_proof);
    return {};
  }

 private:
  abi::known_kernel_stack known_{};
};

// They share their four innermost frames and their two outermost, and many differ in only one.
std::vector<Frames> similar_stacks(std::mt19937_64& random) {
  Frames first(12);
  for (uint64_t& frame : first) frame = kCode + (random() % 0x100000);
  std::vector<Frames> stacks{first};
  while (stacks.size() < 8) {
    Frames next = stacks[random() % stacks.size()];
    const size_t index = 4 + (random() % (next.size() - 6));
    if (random() % 3 == 0) {
      next.insert(next.begin() + static_cast<ptrdiff_t>(index), kCode + (random() % 0x100000));
    } else {
      next[index] += 16 * (1 + (random() % 100));
    }
    stacks.push_back(next);
  }
  return stacks;
}

TEST(KernelStackProof, ProvesMostRepeatsAndNeverAStaleStack) {
  std::mt19937_64 random(1);
  size_t proved = 0;
  size_t all = 0;
  for (int trial = 0; trial < 50; ++trial) {
    const std::vector<Frames> stacks = similar_stacks(random);
    Stack stack;
    Cache cache;
    for (int turn = 0; turn < 40; ++turn) {
      const Frames& truth = stacks[random() % stacks.size()];
      for (uint64_t left = 1 + (random() % 60); left > 0; --left, ++all) {
        const Frames found = cache.take(stack.call(truth), truth);
        if (found.empty()) continue;
        ASSERT_EQ(found, truth);
        ++proved;
      }
    }
  }
  EXPECT_GT(proved, all / 2);
}

TEST(KernelStackProof, GivesUpOnAStackWithAnotherFrameOfUnevenSize) {
  std::mt19937_64 random(2);
  const Frames truth = similar_stacks(random).front();
  constexpr size_t kUneven = 5;
  Stack stack;
  Cache cache;
  for (int i = 0; i < 100; ++i) cache.take(stack.call(truth, kUneven), truth);
  Frames other = truth;
  other[kUneven + 2] += 16;
  EXPECT_THAT(cache.take(stack.call(other, kUneven), other), testing::IsEmpty());
}

}  // namespace
}  // namespace unspool::capture
