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

class SurvivingBlocks : public testing::Test {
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
    live.add(address, {.site = site, .size = kSize, .weight = kSize, .time = now, .tid = tid});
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

TEST_F(SurvivingBlocks, ACacheDoesNotGrowThoughEachMeteringMissesItsThreadsFirstFrees) {
  constexpr Pid kThreads = 8;
  for (int stay = 0; stay < 3; ++stay) {
    for (Pid entry = 0; entry < 100; ++entry) {
      const uint64_t address = kSize * (1 + entry);
      note(abi::BLOCK_ALLOCATED, 1, entry % kThreads);  // A brief block comes first.
      note(abi::BLOCK_FREED, 1, entry % kThreads);
      if (entry >= kThreads && entry != 50) note(abi::BLOCK_FREED, address, entry % kThreads);
      allocate(address, entry % kThreads);
    }
    EXPECT_EQ(live_after_a_rest(), 0) << stay;
  }
}

TEST_F(SurvivingBlocks, ALeakStandsForWhatWentUnseen) {
  for (uint64_t block = 1; block <= 100; ++block) allocate(kSize * block, 1);
  EXPECT_EQ(live_after_a_rest(), 100 * kSize * (1 + kUnseen));
}

TEST_F(SurvivingBlocks, ACacheThatForgetsEveryTenthEntryLeaksThose) {
  for (uint64_t entry = 1; entry <= 100; ++entry) {
    if (entry % 10 != 0) note(abi::BLOCK_FREED, kSize * entry, 1);
    allocate(kSize * entry, 1);
  }
  EXPECT_EQ(live_after_a_rest(), 10 * kSize * (1 + kUnseen));
}

}  // namespace
}  // namespace unspool::triggers
