#include "base/time_share.h"

#include <gtest/gtest.h>

#include <random>

namespace unspool {
namespace {

TEST(TimeShare, HoldsEagerWorkToItsShareAndItsCredit) {
  constexpr uint64_t kCredit = 5000;
  TimeShare share(20, kCredit);
  std::mt19937_64 random(1);
  uint64_t now = 1'000'000;
  uint64_t worked = 0;
  for (int turn = 0; turn < 1000; ++turn) {
    now = std::max(now, share.due());
    EXPECT_LE(worked, ((now - 1'000'000) / 20) + kCredit);
    const uint64_t work = random() % 1000;
    share.charge(now, work);
    worked += work;
    now += work;
  }
  EXPECT_GE(worked, (now - 1'000'000) / 20);
}

TEST(TimeShare, SavesNothingUpWhileIdle) {
  TimeShare share(20);
  share.charge(1'000'000, 10);
  EXPECT_EQ(share.due(), 1'000'200);
  share.forgive_beyond(1'000'000, 3);
  EXPECT_EQ(share.due(), 1'000'060);
}

}  // namespace
}  // namespace unspool
