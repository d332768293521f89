#include "triggers/memory/survivors.h"

#include <gtest/gtest.h>

#include "base/clock.h"
#include "replay.h"

namespace unspool::triggers {
namespace {

// No memory can be read here, so all blocks look alike and none ever changes.
class RunningSystem : public replay::FolderSystem {
 public:
  bool is_running(Pid /*pid*/) const override { return true; }
};

class AlikeBlocks : public testing::Test {
 protected:
  static constexpr uint64_t kSize = 4000;
  static constexpr uint64_t kUnseen = 99;

  void note(abi::block_change change, uint64_t address, Pid tid) {
    abi::block_record record{
        .address = address, .change = change, .origin = abi::FROM_METERED_BREAKPOINT};
    record.header.time = ++now;
    record.header.tid = tid;
    survivors.note(record);
  }

  void allocate(uint64_t address, Pid tid) {
    note(abi::BLOCK_ALLOCATED, address, tid);
    live.add(address, {.site = site, .size = kSize, .weight = kSize, .time = now});
  }

  uint64_t live_after_a_rest() {
    survivors.on_shut(live);
    survivors.scale(Unseen{.factor = kUnseen}, now);
    survivors.review(live, now += kSecond, false);
    uint64_t bytes = 0;
    live.for_each([&](const Block& block) { bytes += block.weight; });
    return bytes;
  }

  RunningSystem system;
  Sites sites;
  SitePtr site = sites.find({.frames = {{.address = 1}}}, 1);
  LiveBlocks live{sites};
  Survivors survivors{system, 1, abi::CHANNEL_BLOCKS};
  uint64_t now = 0;
};

TEST_F(AlikeBlocks, ACacheDoesNotGrowThoughEachMeteringMissesItsThreadsFirstFrees) {
  constexpr Pid kThreads = 2;
  for (int stay = 0; stay < 3; ++stay) {
    for (Pid entry = 0; entry < 100; ++entry) {
      const uint64_t address = kSize * (1 + entry);
      if (entry >= kThreads) note(abi::BLOCK_FREED, address, entry % kThreads);
      allocate(address, entry % kThreads);
    }
    EXPECT_EQ(live_after_a_rest(), 0) << stay;
  }
}

TEST_F(AlikeBlocks, ALeakStandsForWhatWentUnseen) {
  for (uint64_t block = 1; block <= 100; ++block) allocate(kSize * block, 1);
  EXPECT_NEAR(static_cast<double>(live_after_a_rest()) / (100 * kSize * (1 + kUnseen)), 1, 0.02);
}

}  // namespace
}  // namespace unspool::triggers
