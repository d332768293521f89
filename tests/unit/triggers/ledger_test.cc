#include "triggers/waits/locks/ledger.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace unspool::triggers {
namespace {

TEST(Ledger, ChargesEachHolderWithAllWhoWaitedBehindIt) {
  Ledger ledger;
  for (const Pid waiter : {1, 2, 3}) ledger.begin_wait(waiter, 100);
  ledger.end_wait(1, 110);
  EXPECT_EQ(ledger.release(9, 110), 30);
  ledger.end_wait(2, 111);
  EXPECT_EQ(ledger.release(1, 111), 2);
  EXPECT_EQ(ledger.write_off(3, 115), 4);
  EXPECT_EQ(ledger.release(2, 200), 0);
}

TEST(Ledger, ChargesNoThreadWithItsOwnWaiting) {
  Ledger ledger;
  ledger.begin_wait(1, 100);
  ledger.end_wait(1, 105);
  EXPECT_EQ(ledger.release(1, 106), 0);
  EXPECT_EQ(ledger.release(2, 120), 5);
}

// The model adds one for each waiting thread at each moment.
TEST(Ledger, AgreesWithCountingEveryMoment) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Ledger ledger;
    std::map<Pid, bool> is_waiting;
    std::map<Pid, uint64_t> owed;
    // The sum of the starts overflows.
    for (uint64_t time = UINT64_MAX / 2; time < (UINT64_MAX / 2) + 300; ++time) {
      for (const auto& [tid, waits] : is_waiting) owed[tid] += waits ? 1 : 0;
      const Pid tid = 1 + (random() % 6);
      const auto action = random() % 5;
      is_waiting[tid] = action < 2;
      if (action < 2) ledger.begin_wait(tid, time);
      if (action == 2) ledger.end_wait(tid, time);
      if (action == 3) ASSERT_EQ(ledger.write_off(tid, time), std::exchange(owed[tid], 0)) << seed;
      if (action < 4) continue;
      uint64_t expected = 0;
      for (auto& [other, own] : owed) expected += other != tid ? std::exchange(own, 0) : 0;
      ASSERT_EQ(ledger.release(tid, time), expected) << seed;
    }
  }
}

}  // namespace
}  // namespace unspool::triggers
