#include "triggers/memory/progress.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace unspool::triggers {
namespace {

struct Estimate {
  double over_truth = 0;
  double relative_doubt = 0;
  bool is_drowned_out = false;
};

// Simulates a process that works for `work` ns between traps of 5 µs, and loses `cold` ns more to
// each of them outside the trap.
Estimate estimate(double work, double cold) {
  constexpr double kTrap = 5000;
  constexpr uint64_t kPeriod = 100'000;
  constexpr uint64_t kTicks = 150;
  constexpr uint64_t kRest = 500'000'000;
  constexpr int kRests = 2000;
  const double turn = work + cold + kTrap;
  const auto hits = static_cast<uint64_t>(kTicks * (kPeriod - kTrap) / turn);
  std::mt19937_64 random(1);
  std::binomial_distribution<uint64_t> own_ticks(kTicks, (work + cold) / turn);
  Progress progress;
  Unseen unseen;
  double missed = 0;
  for (int rest = 0; rest < kRests; ++rest) {
    progress.add({.hits = hits, .ticks = kTicks, .own_ticks = own_ticks(random)}, kPeriod);
    unseen = progress.unseen_in(kRest);
    missed += unseen.factor * static_cast<double>(hits);
  }
  return {missed / (kRests * double{kRest} / work), unseen.relative_doubt,
          progress.is_drowned_out()};
}

TEST(Progress, TheTruthIsWithinTheDoubtOrTheUserIsWarned) {
  for (const double work : {10, 100, 500, 2000, 20'000}) {
    for (const double cold : {50, 200, 350}) {
      const Estimate found = estimate(work, cold);
      if (found.is_drowned_out && work <= 500) continue;
      EXPECT_NEAR(1 / found.over_truth, 1, found.relative_doubt) << work << " " << cold;
    }
  }
}

TEST(Progress, AProcessWithWorkOfItsOwnIsEstimatedClosely) {
  const Estimate found = estimate(20'000, 200);
  EXPECT_NEAR(found.over_truth, 1, 0.03);
  EXPECT_LT(found.relative_doubt, 0.1);
}

double factor_after(std::initializer_list<uint64_t> own_ticks) {
  Progress progress;
  for (const uint64_t own : own_ticks) {
    progress.add({.hits = 1600, .ticks = 150 + own, .own_ticks = own}, 100'000);
  }
  return progress.unseen_in(500'000'000).factor;
}

TEST(Progress, OneUnluckyCountDoesNotMultiplyARest) {
  EXPECT_NEAR(factor_after({10, 10, 10, 2}) / factor_after({10, 10, 10, 10}), 1.25, 0.25);
}

TEST(Progress, AProcessThatChangesIsFollowedAtOnce) {
  EXPECT_DOUBLE_EQ(factor_after({200, 200, 200, 10}), factor_after({10}));
  EXPECT_DOUBLE_EQ(factor_after({10, 10, 10, 200}), factor_after({200}));
}

// It is not known when the rate fell, so for most of a rest it may have been the old one.
TEST(Progress, TheErrorAfterAFallCoversTheRateBeforeIt) {
  Progress progress;
  progress.add({.hits = 1600, .ticks = 170, .own_ticks = 20}, 100'000);
  const Unseen before = progress.unseen_in(500'000'000);
  progress.add({.hits = 1600, .ticks = 350, .own_ticks = 200}, 100'000);
  const Unseen after = progress.unseen_in(500'000'000);
  EXPECT_GT(after.factor * (1 + (2 * std::sqrt(after.relative_variance))), before.factor);
}

}  // namespace
}  // namespace unspool::triggers
