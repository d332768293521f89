#include "profile/coarsening.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/clock.h"
#include "profile/builder.h"
#include "profile/quality.h"
#include "profile/ranking.h"
#include "profile/time_range.h"

namespace unspool::profile {
namespace {

constexpr Quotas kQuotas{.samples = 600,
                         .threads = 8,
                         .stacks = 200,
                         .frames = 2000,
                         .locations = 100,
                         .tree_nodes = 500};

// A sample each millisecond, of two events. One in four is in `hot`, and the others wander.
Profile wandering_profile(uint32_t seed, uint32_t functions) {
  std::mt19937 random(seed);
  Builder builder;
  Profile& profile = builder.profile();
  profile.events = {{"cpu"}, {"wall", Unit::nanoseconds}};
  profile.duration_ns = 4 * kSecond;
  const auto frame = [&](const std::string& name, FrameKind kind = FrameKind::native) {
    return builder.intern(Location{kind, kNoObject, 0, {{builder.intern(Function{name})}}});
  };
  for (int64_t time = 0; time < profile.duration_ns; time += kMillisecond) {
    const bool is_hot = time % (4 * kMillisecond) == 0;
    std::vector<LocationId> stack{frame("hot"), frame("serve")};
    if (!is_hot) {
      stack.resize(1 + (random() % 12));
      for (LocationId& id : stack) id = frame(std::to_string(random() % functions));
    }
    const EventId event = is_hot ? 0 : random() % 2;
    if (event == 1) {
      stack.insert(stack.begin(),
                   {frame("[sleeping]", FrameKind::marker), frame("schedule", FrameKind::kernel)});
    }
    const bool is_cut = !is_hot && random() % 9 == 0;
    stack.push_back(is_cut ? frame("[truncated: x]", FrameKind::marker) : frame("main"));
    const uint32_t pid = is_hot ? 1 : 1 + (random() % 50);
    builder.add(
        {time, 1, profile.stacks.intern(stack), builder.intern(Thread{pid, pid, "app"}), event});
  }
  return std::move(profile);
}

std::map<std::string, int64_t> costs(const Profile& profile, EventId event, int64_t Cost::* which) {
  const FrameTable frames(profile);
  std::map<std::string, int64_t> by_name;
  for (const Cost& cost : rank_frames(profile, frames, event)) {
    if (cost.*which != 0) by_name[frames[cost.frame].name] = cost.*which;
  }
  return by_name;
}

void expect_whole_and_within_quotas(const Profile& coarse, const Profile& whole) {
  Footprint footprint;
  for (StackId id = 0; id < coarse.stacks.size(); ++id) footprint.add(coarse, id);
  EXPECT_LE(footprint.share_of(kQuotas), 1);
  EXPECT_LE(coarse.samples.size(), kQuotas.samples);
  EXPECT_LE(coarse.threads.size(), kQuotas.threads);
  for (const EventId event : {0, 1}) {
    EXPECT_EQ(total_value(coarse, event), total_value(whole, event));
    EXPECT_EQ(Wholeness(coarse, event).truncated, Wholeness(whole, event).truncated);
  }
  EXPECT_EQ(costs(coarse, 0, &Cost::total).at("serve"), 1000);
  EXPECT_EQ(costs(coarse, 1, &Cost::total).at("[sleeping]"), total_value(whole, 1));
}

TEST(Coarsening, KeepsTotalsHeavyStacksAndEachFunctionsOwnCost) {
  for (uint32_t seed = 0; seed < 3; ++seed) {
    const Profile whole = wandering_profile(seed, 5);
    const Profile coarse = coarsened(whole, kQuotas);
    expect_whole_and_within_quotas(coarse, whole);
    for (const EventId event : {0, 1}) {
      EXPECT_EQ(costs(coarse, event, &Cost::self), costs(whole, event, &Cost::self));
    }
  }
}

TEST(Coarsening, FitsEvenIfEveryFunctionIsNew) {
  const Profile whole = wandering_profile(1, 1'000'000);
  expect_whole_and_within_quotas(coarsened(whole, kQuotas), whole);
}

TEST(Coarsening, KeepsSamplesWhereTheyWereInTime) {
  Quotas quotas{.samples = 3900,
                .threads = 99,
                .stacks = 9999,
                .frames = 99'999,
                .locations = 99,
                .tree_nodes = 99'999};
  const Profile coarse = coarsened(wandering_profile(1, 5), quotas);
  ASSERT_LE(coarse.samples.size(), quotas.samples);
  for (int64_t second = 0; second < 4; ++second) {
    const TimeRange range{second * int64_t{kSecond}, (second + 1) * int64_t{kSecond}};
    int64_t sum = 0;
    for (const Sample& sample : coarse.samples) sum += range.clip(sample).value;
    EXPECT_NEAR(sum, 1000, 2);
  }
}

}  // namespace
}  // namespace unspool::profile
