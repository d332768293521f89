#include "profile/coarsening.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/clock.h"
#include "profile/builder.h"
#include "profile/ranking.h"
#include "profile/time_range.h"

namespace unspool::profile {
namespace {

constexpr int64_t kTick = 10 * kMillisecond;
constexpr int64_t kTicks = 6000;
constexpr Quotas kQuotas{.samples = 1500,
                         .threads = 400,
                         .stacks = 900,
                         .frames = 9000,
                         .locations = 2000,
                         .tree_nodes = 9000};

// Two events. One tick in four is in `hot`, and the others wander among so many functions.
Profile wandering_profile(uint32_t seed, uint32_t functions, uint32_t threads) {
  std::mt19937 random(seed);
  Builder builder;
  Profile& profile = builder.profile();
  profile.events = {{"cpu"}, {"alloc", Unit::bytes}};
  profile.duration_ns = kTicks * kTick;
  const auto frame = [&](const std::string& name) {
    return builder.intern(Location{.lines = {{builder.intern(Function{name})}}});
  };
  for (int64_t tick = 0; tick < kTicks; ++tick) {
    const bool is_hot = tick % 4 == 0;
    std::vector<LocationId> stack{frame("hot")};
    if (!is_hot) {
      stack.resize(4 + (random() % 8));
      for (LocationId& id : stack) id = frame(std::to_string(random() % functions));
    }
    stack.push_back(frame("main"));
    const uint32_t pid = is_hot ? 1 : 1 + (random() % threads);
    const EventId event = tick % 4 == 1 ? 1 : 0;
    const int64_t value = event == 0 ? 1 : 1 + static_cast<int64_t>(random() % 999);
    builder.add({tick * kTick, value, profile.stacks.intern(stack),
                 builder.intern(Thread{pid, pid}), event});
  }
  return std::move(profile);
}

std::map<std::string, double> totals(const Profile& profile) {
  const FrameTable frames(profile);
  std::map<std::string, double> by_name;
  for (const Cost& cost : rank_frames(profile, frames, 0)) {
    by_name[frames[cost.frame].name] = static_cast<double>(cost.total);
  }
  return by_name;
}

int64_t ticks_in(const Profile& profile, TimeRange range) {
  int64_t sum = 0;
  for (const Sample& sample : profile.samples)
    sum += sample.event == 0 ? range.clip(sample).value : 0;
  return sum;
}

void expect_whole_and_within_quotas(const Profile& coarse, const Profile& whole) {
  Footprint footprint;
  for (StackId id = 0; id < coarse.stacks.size(); ++id) footprint.add(coarse, id);
  EXPECT_LE(footprint.share_of(kQuotas, coarse.samples.size(), coarse.threads.size()), 1);
  for (const EventId event : {0, 1})
    EXPECT_EQ(total_value(coarse, event), total_value(whole, event));
  EXPECT_EQ(totals(coarse).at("main"), totals(whole).at("main"));
  EXPECT_EQ(totals(coarse).at("hot"), kTicks / 4);
}

TEST(Coarsening, KeepsTotalsAndHeavyStacksAndTheRestOnAverage) {
  const Profile whole = wandering_profile(1, 10, 3);
  const Profile coarse = coarsened(whole, kQuotas);
  expect_whole_and_within_quotas(coarse, whole);
  const std::map<std::string, double> estimates = totals(coarse);
  for (const auto& [name, total] : totals(whole))
    EXPECT_NEAR(estimates.at(name), total, 0.15 * total);
  for (int64_t tick = 0; tick < kTicks; tick += 1000) {
    EXPECT_NEAR(ticks_in(coarse, {tick * kTick, (tick + 1000) * kTick}), 750, 100);
  }
}

TEST(Coarsening, FitsEvenIfEveryFunctionOrThreadIsNew) {
  for (const Profile& whole :
       {wandering_profile(1, 1'000'000, 3), wandering_profile(2, 2, 1'000'000)}) {
    expect_whole_and_within_quotas(coarsened(whole, kQuotas), whole);
  }
}

TEST(Coarsening, OnlyJoinsSamplesWhileTheStacksFit) {
  const Profile whole = wandering_profile(1, 1, 3);
  const Profile coarse = coarsened(whole, kQuotas);
  expect_whole_and_within_quotas(coarse, whole);
  EXPECT_EQ(totals(coarse), totals(whole));
  EXPECT_EQ(coarse.stacks.size(), whole.stacks.size());
  EXPECT_NEAR(ticks_in(coarse, {(kTicks - 200) * kTick}), 150, 3);
}

}  // namespace
}  // namespace unspool::profile
