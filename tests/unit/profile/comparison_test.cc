// How often the comparison errs, in seeded simulations of sampled runs.
#include "profile/comparison.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "profile/builder.h"

namespace unspool::profile {
namespace {

constexpr uint32_t kFunctions = 20;
constexpr double kSamples = 5000;

struct Scenario {
  size_t runs = 1;    // On each side.
  double drift = 0;   // The deviation of a whole run's speed, and of each function's.
  double wander = 0;  // The deviation of the machine's speed from pair to pair, if runs take turns.
  double slower = 0;  // After the change: what every function gains, as a share of its cost.
  double added = 0;   // What the tenth function gains, as a share of the total.
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario) : scenario_(scenario) {
    Builder builder;
    builder.intern(Thread{});
    for (uint32_t id = 0; id < kFunctions; ++id) {
      const FunctionId function = builder.intern(Function{std::to_string(id)});
      const LocationId location = builder.intern(Location{.lines = {{function}}});
      builder.profile().stacks.intern({&location, 1});
      harmonic_ += 1.0 / (id + 1);
    }
    comparison_.profile = std::move(builder.profile());
    comparison_.design.is_paired = scenario.wander != 0;
    comparison_.design.sides.fill({scenario.runs, static_cast<double>(scenario.runs)});
  }

  // How many of so many comparisons find growth of over 1%, beyond the noise.
  int count_alarms(int comparisons) {
    const FrameTable frames(comparison_.profile);
    int alarms = 0;
    for (; comparisons > 0; --comparisons) {
      comparison_.runs.clear();
      for (size_t i = 0; i < 2 * scenario_.runs; ++i) comparison_.runs.push_back(draw_run(i % 2));
      const Changes changes = find_changes(comparison_, frames, Measure::self);
      const auto has_grown = [&](const Change& change) {
        return change.is_beyond_noise() && changes.relative(change.growth()) > 1;
      };
      alarms += has_grown(changes.total) || std::ranges::any_of(changes.rows, has_grown) ? 1 : 0;
    }
    return alarms;
  }

 private:
  double draw_speed() { return 1 + (scenario_.drift * std::normal_distribution()(random_)); }

  // Costs fall off as those of real programs do, by Zipf's law.
  Comparison::Run draw_run(EventId side) {
    Comparison::Run run{side};
    if (side == Comparison::kBefore) machine_ = std::lognormal_distribution(0.0, 1.0)(random_);
    const double speed = draw_speed() * std::pow(machine_, scenario_.wander);
    for (StackId stack = 0; stack < kFunctions; ++stack) {
      double share = 1 / ((stack + 1) * harmonic_);
      if (side == Comparison::kAfter) {
        share += (share * scenario_.slower) + (stack == 9 ? scenario_.added : 0);
      }
      const double count =
          std::poisson_distribution(kSamples * share * speed * draw_speed())(random_);
      run.entries.push_back({0, stack, count, count});
    }
    return run;
  }

  Scenario scenario_;
  Comparison comparison_;
  double harmonic_ = 0;
  double machine_ = 1;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must repeat.
};

TEST(Gate, RaisesAtMostOneFalseAlarmInAHundred) {
  EXPECT_LE(Simulation({.runs = 1}).count_alarms(1000), 10);
  EXPECT_LE(Simulation({.runs = 1, .drift = 0.01}).count_alarms(1000), 10);
  EXPECT_LE(Simulation({.runs = 3, .drift = 0.1}).count_alarms(1000), 10);
  EXPECT_LE(Simulation({.runs = 5, .drift = 0.05}).count_alarms(1000), 10);
  EXPECT_LE(Simulation({.runs = 5, .drift = 0.03, .wander = 0.2}).count_alarms(1000), 10);
}

TEST(Gate, CatchesNineInTenRegressionsOfATenth) {
  EXPECT_GE(Simulation({.runs = 1, .slower = 0.1}).count_alarms(300), 270);
  EXPECT_GE(Simulation({.runs = 1, .added = 0.1}).count_alarms(300), 270);
  EXPECT_GE(Simulation({.runs = 5, .drift = 0.02, .slower = 0.1}).count_alarms(300), 270);
  EXPECT_GE(Simulation({.runs = 5, .drift = 0.1, .added = 0.1}).count_alarms(300), 270);
  EXPECT_GE(Simulation({.runs = 10, .drift = 0.02, .wander = 0.2, .slower = 0.1}).count_alarms(300),
            270);
}

// The expected values are from printed tables.
TEST(Noise, Thresholds) {
  EXPECT_NEAR(normal_threshold(0.025), 1.95996, 1e-4);
  EXPECT_NEAR(normal_threshold(1e-6), 4.75342, 1e-4);
  EXPECT_NEAR(student_threshold(0.005, 4), 4.604, 0.1);
  EXPECT_NEAR(student_threshold(0.0005, 8), 5.041, 0.1);
  EXPECT_NEAR(student_threshold(0.001, 120), 3.160, 0.01);
}

}  // namespace
}  // namespace unspool::profile
