#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <random>

#include "preload/address_set.h"
#include "preload/byte_picker.h"
#include "preload/pace.h"

namespace unspool::preload {
namespace {

uint64_t weigh(BytePicker& picker, uint64_t size, uint64_t interval) {
  return picker.passes_over(size) ? 0 : picker.weigh(size, interval);
}

TEST(BytePicker, CountsEveryByteWithAnIntervalOfOne) {
  BytePicker picker{};
  for (const uint64_t size : {1, 0, 7, 1, 1, 4096}) EXPECT_EQ(weigh(picker, size, 1), size);
}

// The sizes add up to the interval, which would lock a fixed period onto one of them. The interval
// also changes with what was picked, as the pace makes it do.
TEST(BytePicker, GivesEachSizeInALoopItsTrueTotal) {
  constexpr std::array<uint64_t, 4> kSizes{16, 80, 1000, 3000};
  constexpr int kRounds = 1'000'000;
  BytePicker picker{.random = 1};
  uint64_t interval = 4096;
  std::array<double, kSizes.size()> totals{};
  for (int round = 0; round < kRounds; ++round) {
    for (size_t site = 0; site < kSizes.size(); ++site) {
      const uint64_t weight = weigh(picker, kSizes[site], interval);
      totals[site] += static_cast<double>(weight);
      if (weight != 0) interval = site == 3 ? 4096 : 2048;
    }
  }
  for (size_t site = 0; site < kSizes.size(); ++site) {
    const double expected = static_cast<double>(kSizes[site]) * kRounds;
    EXPECT_NEAR(totals[site], expected, 4 * std::sqrt(expected * 4096)) << kSizes[site];
  }
}

// Returns where the interval settles for a thread whose samples take 10 microseconds.
uint64_t settled_interval(double bytes_per_second, SampleCounts samples) {
  uint64_t interval = kFinestInterval;
  for (int step = 0; step < 200; ++step) {
    const auto elapsed =
        static_cast<uint64_t>(1e9 * static_cast<double>(interval) / bytes_per_second);
    interval = paced_interval(interval, 10'000, 10'000 + elapsed, samples);
  }
  return interval;
}

TEST(Pace, IsAsFineAsTheCostAllows) {
  EXPECT_EQ(settled_interval(1e5, {1000, 0}), kFinestInterval);
  EXPECT_NEAR(settled_interval(1e8, {1000, 0}), 127'000, 35'000);
  EXPECT_EQ(settled_interval(2e9, {1000, 0}), kUsualInterval);
  EXPECT_NEAR(settled_interval(2e10, {1000, 0}), 2'200'000, 600'000);
  EXPECT_EQ(settled_interval(2e10, {10, 0}), kUsualInterval);
  EXPECT_EQ(settled_interval(1e5, {1'000'000, 1'000'000}), kUsualInterval);
}

TEST(AddressSet, NeverForgetsAnAddressAndIsExactUntilItOverflows) {
  std::mt19937_64 random(1);
  for (const size_t count : {20'000, 600'000}) {
    const auto set = std::make_unique<AddressSet>();
    std::vector<uintptr_t> addresses(count);
    for (uintptr_t& address : addresses) set->insert(address = (random() | 1) << 4);
    size_t wrongly_held = 0;
    for (const uintptr_t address : addresses) {
      ASSERT_TRUE(set->may_hold(address) && set->remove(address));
      wrongly_held += set->remove(address) ? 1 : 0;
    }
    EXPECT_EQ(wrongly_held == 0, count == 20'000);
    EXPECT_EQ(set->size(), 0);
    EXPECT_FALSE(set->remove(0));
  }
}

}  // namespace
}  // namespace unspool::preload
