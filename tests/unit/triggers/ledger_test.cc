#include "triggers/waits/locks/ledger.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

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

// Thread 9 holds the lock until 1 and 2 have both timed out, so its release wakes nobody.
TEST(Ledger, LeavesTheTimeBeforeAnUnseenReleaseToAThreadThatDidNotWait) {
  Ledger ledger;
  for (const Pid waiter : {1, 2}) ledger.begin_wait(waiter, 100);
  for (const Pid waiter : {1, 2}) ledger.end_wait(waiter, 150);
  ledger.begin_wait(2, 150);
  ledger.begin_wait(9, 151);
  ledger.end_wait(2, 153);
  EXPECT_EQ(ledger.release(1, 153), 3 + 2);
  ledger.end_wait(9, 157);
  EXPECT_EQ(ledger.release(2, 157), 4);
  EXPECT_EQ(ledger.release(9, 200), 50 + 50);
}

// The model adds one for each waiting thread at each moment. Here a holder first settles its
// own waiting, so that no release seems to have gone unseen.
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
      if (action >= 3) ASSERT_EQ(ledger.write_off(tid, time), std::exchange(owed[tid], 0)) << seed;
      if (action < 4) continue;
      uint64_t expected = 0;
      for (auto& [other, own] : owed) expected += other != tid ? std::exchange(own, 0) : 0;
      ASSERT_EQ(ledger.release(tid, time), expected) << seed;
    }
  }
}

// With unseen releases, a holder still has all the waiting that followed its own, and none is lost.
TEST(Ledger, KeepsAllTimeThroughUnseenReleases) {
  constexpr Pid kNeverWaits = 9;
  for (uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Ledger ledger;
    std::set<Pid> waiting;
    uint64_t owed = 0;
    // For each thread, how long each other has waited since that thread did, and since a release.
    std::map<Pid, std::map<Pid, uint64_t>> behind;
    // The sum of the starts overflows.
    for (uint64_t time = UINT64_MAX / 2; time < (UINT64_MAX / 2) + 300; ++time) {
      owed += waiting.size();
      for (Pid holder = 1; holder <= 6; ++holder) {
        for (const Pid waiter : waiting) ++behind[holder][waiter];
        if (waiting.contains(holder)) behind.erase(holder);
      }
      const Pid tid = 1 + (random() % 6);
      const auto action = random() % 6;
      if (action != 5) waiting.erase(tid);
      if (action < 2) {
        waiting.insert(tid);
        ledger.begin_wait(tid, time);
      } else if (action == 2) {
        ledger.end_wait(tid, time);
      } else if (action == 3) {
        owed -= ledger.write_off(tid, time);
        for (auto& [holder, waiters] : behind) waiters.erase(tid);
      } else if (action == 4) {
        uint64_t least = 0;
        for (const auto& [waiter, waited] : behind[tid]) least += waited;
        const uint64_t charge = ledger.release(tid, time);
        ASSERT_GE(charge, least) << seed;
        ASSERT_LE(charge, owed) << seed;
        owed -= charge;
        behind.clear();
      } else {
        ASSERT_EQ(ledger.release(kNeverWaits, time), std::exchange(owed, 0)) << seed;
        behind.clear();
      }
    }
  }
}

}  // namespace
}  // namespace unspool::triggers
