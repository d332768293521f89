#include "profile/noise.h"

#include <gtest/gtest.h>

#include <random>

namespace unspool::profile {
namespace {

// Eight calls are compared with eight thousand, and all have the same chance of a sample.
TEST(Noise, CoversASideThatIsTooSmallToHaveASample) {
  constexpr double kRate = 0.2;
  const Design design{.sides = {{{1, 8000}, {1, 8}}}};
  std::mt19937 random(1);
  int false_alarms = 0;
  for (int round = 0; round < 1000; ++round) {
    Measurements row;
    std::array<double, 2> means{};
    for (const size_t side : {0, 1}) {
      const double calls = design.sides[side].sum;
      const double samples = std::poisson_distribution(kRate * calls)(random);
      row.add(side, side, samples, samples, calls);
      means[side] = samples / calls;
    }
    false_alarms += std::abs(means[1] - means[0]) > row.noise(design, 0.005) ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 10);
}

}  // namespace
}  // namespace unspool::profile
