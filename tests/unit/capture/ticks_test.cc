#include "bpf/ticks.h"

#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "base/clock.h"
#include "perf/core_pmus.h"
#include "perf/perf_weights.h"
#include "triggers/counter_trigger.h"

namespace unspool::capture {
namespace {

constexpr uint64_t kPeriod = 50 * kMicrosecond;

TEST(TimerTicks, AddUpToTheTimeThatAThreadRanHoweverLateEachComes) {
  std::mt19937_64 random(1);
  abi::timer_history history{};
  uint64_t grid = kSecond;
  abi::count_timer_ticks(&history, grid, kPeriod, 1);
  uint64_t ticks = 0;
  for (int i = 0; i < 10000; ++i) {
    grid += kPeriod * (1 + (random() % 7));
    ticks += abi::count_timer_ticks(&history, grid + (random() % kPeriod), kPeriod, 1);
  }
  EXPECT_EQ(ticks, (grid - kSecond) / kPeriod);
}

TEST(TimerTicks, AnIdleGapIsNoMiss) {
  abi::timer_history history{};
  abi::count_timer_ticks(&history, kSecond, kPeriod, 1);
  EXPECT_EQ(abi::count_timer_ticks(&history, 2 * kSecond, kPeriod, 2), 1);
}

TEST(HardwareEvents, AreScaledByTheTimeThatTheCounterHadNoRegister) {
  abi::hardware_history history{};
  EXPECT_EQ(abi::estimate_events(&history, 1000, 100, 100), 1000);
  EXPECT_EQ(abi::estimate_events(&history, 1000, 500, 200), 4000);
}

TEST(HardwareEvents, AreScaledByTheTimeThatTheCounterWasThrottled) {
  abi::hardware_history history{};
  abi::estimate_events(&history, 1000, 100, 100);
  history.was_throttled = 1;
  EXPECT_EQ(abi::estimate_events(&history, 1000, 400, 400), 3000);
}

TEST(Pace, KeepsWalksToTheirShareAndLosesNoTick) {
  constexpr uint64_t kTicks = 200000;
  constexpr uint64_t kWalk = 40 * kMicrosecond;
  std::mt19937 random(1);
  abi::pace pace{};
  uint64_t weight = 0;
  uint64_t walking = 0;
  for (uint64_t now = 0; now < kTicks * kPeriod; now += kPeriod) {
    const uint64_t ticks = abi::choose_tick(&pace, now, kPeriod, 1, random());
    if (ticks == 0) continue;
    abi::pay_for_walk(&pace, now, now + kWalk);
    weight += ticks;
    walking += kWalk;
  }
  EXPECT_NEAR(weight, kTicks, abi::MAX_TICKS_IN_GROUP);
  EXPECT_LT(walking, kTicks * kPeriod / (abi::WALK_SHARE - 1));
}

TEST(SplitPeriod, KeepsTheRate) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const auto [first, second] = triggers::split_period(kMillisecond, seed);
    EXPECT_NEAR((1e9 / static_cast<double>(first)) + (1e9 / static_cast<double>(second)), 1000,
                0.01);
  }
}

TEST(PerfWeights, MakeUpForThrottlingAndForSharing) {
  perf::PerfWeights weights({.type = PERF_TYPE_HARDWARE, .period = 1000}, 1);
  weights.weigh(1, 100, 1000);
  EXPECT_EQ(weights.weigh(1, 200, 1000).value, 1000);
  weights.on_throttle(1, 200);
  weights.on_unthrottle(1, 500);
  EXPECT_EQ(weights.weigh(1, 600, 1000).value, 4000);
  weights.on_times(2 * kSecond, kSecond);
  EXPECT_EQ(weights.weigh(1, 700, 1000).value, 2000);
  // The events were opened anew, and count from zero.
  weights.on_times(100, 100);
  weights.on_times(400, 200);
  EXPECT_EQ(weights.weigh(1, 800, 1000).value, 3000);
}

TEST(CorePmus, EachKindOfCoreHasItsOwn) {
  std::string folder = std::filesystem::temp_directory_path() / "unspool-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  EXPECT_FALSE(perf::CorePmus(folder).exist());
  for (const auto& [name, type, cpus] :
       {std::tuple{"/cpu_core", 4, "0-3"}, std::tuple{"/cpu_atom", 10, "4-5,7"}}) {
    std::filesystem::create_directory(folder + name);
    std::ofstream(folder + name + "/type") << type << '\n';
    std::ofstream(folder + name + "/cpus") << cpus << '\n';
  }
  const perf::CorePmus pmus(folder);
  std::filesystem::remove_all(folder);
  EXPECT_TRUE(pmus.exist());
  EXPECT_EQ(pmus.raw_type_on(3), 4);
  EXPECT_EQ(pmus.raw_type_on(7), 10);
}

}  // namespace
}  // namespace unspool::capture
