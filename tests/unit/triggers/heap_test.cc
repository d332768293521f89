#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "base/clock.h"
#include "triggers/memory/snapshot.h"

namespace unspool::triggers {
namespace {

class Heap : public testing::Test {
 protected:
  SitePtr site(uint64_t number, uint64_t time = 1) {
    return sites.find({.frames = {{.address = number}}}, time);
  }

  Block block(uint64_t number, uint64_t size, uint64_t time = 1) {
    return {.site = site(number, time), .size = size, .weight = size, .time = time};
  }

  std::map<uint64_t, uint64_t> growing(uint64_t now) const {
    std::map<uint64_t, uint64_t> bytes;
    for (const LiveSum& sum : sum_live_blocks(ledger, 0, now)) {
      if (sum.keeps_growing) bytes[sum.site->stack->frames[0].address] += sum.amount.bytes;
    }
    return bytes;
  }

  Sites sites;
  HeapLedger ledger{sites, 4096, 1};
  std::mt19937_64 random{1};
};

TEST_F(Heap, ThePeakIsThatOfAPlainCopyAtEachStep) {
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> live;  // Each address's site and size.
  std::map<uint64_t, uint64_t> expected;
  uint64_t most = 0;
  for (int step = 0; step < 3000; ++step) {
    const uint64_t address = 1 + (random() % 100);
    if (live.erase(address) > 0) {
      ledger.of(1).free(address);
      continue;
    }
    const auto [number, size] = live[address] = {random() % 5, 1 + (random() % 1000)};
    ledger.add(1, address, block(number, size));
    std::map<uint64_t, uint64_t> now;
    uint64_t total = 0;
    for (const auto& [at, each] : live) {
      now[each.first] += each.second;
      total += each.second;
    }
    if (total > most) expected = now;
    most = std::max(most, total);
  }
  std::map<uint64_t, uint64_t> found;
  for (const auto& [each, bytes] : sites.at_peak()) found[each->stack->frames[0].address] = bytes;
  EXPECT_EQ(found, expected);
}

TEST_F(Heap, AProcessThatHasEndedAddsNothingToALaterPeak) {
  ledger.add(1, 16, block(1, 700));
  ledger.end(1);
  ledger.add(2, 16, block(2, 500));
  ASSERT_EQ(sites.at_peak().size(), 1);
  EXPECT_EQ(sites.at_peak()[0].second, 700);
  EXPECT_EQ(sum_live_blocks(ledger, 0, 1).size(), 2);
  ledger.forget_ended([](Pid /*pid*/) { return false; });
  EXPECT_EQ(sum_live_blocks(ledger, 0, 1).size(), 1);
}

TEST_F(Heap, MappingsMatchASetOfPages) {
  const auto page = static_cast<uint64_t>(getpagesize());
  std::set<uint64_t> pages;
  for (int step = 0; step < 2000; ++step) {
    const uint64_t first = 1 + (random() % 200);
    const uint64_t count = 1 + (random() % 30);
    const bool maps = random() % 2 == 0;
    if (maps) ledger.of(1).map(first * page, block(1, count * page));
    if (!maps) ledger.of(1).unmap(first * page, (count * page) - (random() % page));
    for (uint64_t each = first; each < first + count; ++each) {
      pages.erase(each);
      if (maps) pages.insert(each);
    }
    ASSERT_EQ(sites.live_bytes(), pages.size() * page);
  }
}

TEST_F(Heap, ThinningKeepsTheTotals) {
  for (uint64_t address = 1; address <= 100'000; ++address) {
    ledger.add(1, address, address % 1000 == 0 ? block(2, 1 << 20) : block(1, 24));
  }
  EXPECT_LE(ledger.of(1).block_count(), 4096);
  EXPECT_NEAR(site(1)->live_bytes, 99'900 * 24, 99'900 * 24 * 0.08);
  EXPECT_EQ(site(2)->live_bytes, 100 << 20);
}

TEST_F(Heap, OnlyALeakKeepsGrowing) {
  enum : uint8_t { kLeak = 1, kLateLeak, kQueue, kRandomCache, kSetUp, kJustBegun };
  constexpr uint64_t kSteps = 900;
  uint64_t address = 1000;
  for (uint64_t step = 0; step < kSteps; ++step) {
    const uint64_t time = 1 + (step * 10 * kMillisecond);
    ledger.add(1, ++address, block(kLeak, 10, time));
    if (step >= 400) ledger.add(1, ++address, block(kLateLeak, 10, time));
    if (step < 100) ledger.add(1, ++address, block(kSetUp, 1000, time));
    if (step >= 850) ledger.add(1, ++address, block(kJustBegun, 1000, time));
    ledger.add(1, step % 400, block(kQueue, 1000, time));
    ledger.add(1, 400 + (random() % 200), block(kRandomCache, 1000, time));
  }
  const std::map<uint64_t, uint64_t> expected{{kLeak, 9000}, {kLateLeak, 5000}};
  EXPECT_EQ(growing(kSteps * 10 * kMillisecond), expected);
}

TEST_F(Heap, ALevelKeepsGrowingOnlyIfItRises) {
  for (uint64_t step = 0; step < 300; ++step) {
    const uint64_t time = 1 + (step * kSecond);
    const uint64_t noise = random() % 50;
    for (const auto& [id, bytes] : {std::pair(1, 1'000'000 + (10 * step)), {2, 5000 + noise}}) {
      Block level = block(id, bytes, time);
      if (step == 0) level.time = 0;
      ledger.of(1).set_level(id, level);
    }
  }
  EXPECT_EQ(growing(300 * kSecond), (std::map<uint64_t, uint64_t>{{1, 2990}}));
  EXPECT_EQ(site(1)->live_bytes, 1'002'990);
}

}  // namespace
}  // namespace unspool::triggers
