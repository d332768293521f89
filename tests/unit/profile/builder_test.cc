#include "profile/builder.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "profile/merger.h"
#include "profile/pattern.h"
#include "profile/ranking.h"
#include "profile/time_range.h"

namespace unspool::profile {
namespace {

Profile one_function(Event event, int64_t start, const std::vector<int64_t>& values) {
  Builder builder;
  Profile& profile = builder.profile();
  profile.events = {std::move(event)};
  profile.start_epoch_ns = start;
  profile.duration_ns = 100;
  const LocationId location = builder.intern(Location{.lines = {{builder.intern(Function{"f"})}}});
  for (const int64_t value : values) {
    builder.add({10, value, profile.stacks.intern({&location, 1}), builder.intern(Thread{})});
  }
  return std::move(profile);
}

TEST(Merge, PlacesSamplesOnOneClock) {
  Builder builder;
  for (const int64_t start : {5000, 1000, 3000}) builder.merge(one_function({"cpu"}, start, {1}));
  const Profile& merged = builder.profile();
  EXPECT_EQ(merged.start_epoch_ns, 1000);
  EXPECT_EQ(merged.duration_ns, 4100);
  EXPECT_EQ(merged.samples[0].time_ns, 4010);
  EXPECT_EQ(merged.samples[1].time_ns, 10);
  EXPECT_EQ(merged.samples[2].time_ns, 2010);
  EXPECT_EQ(merged.stacks.size(), 1);
}

TEST(Merge, CountsTimeWhenRatesDiffer) {
  Builder builder;
  for (const uint64_t period : {1000, 10, 1000}) {
    builder.merge(one_function({"cpu", Unit::samples, period}, 0, {3}));
  }
  EXPECT_EQ(builder.profile().events, (std::vector<Event>{{"cpu", Unit::nanoseconds}}));
  EXPECT_EQ(total_value(builder.profile(), 0), 6030);
}

TEST(Merge, RefusesOtherUnitsAndOverflow) {
  Builder builder;
  builder.merge(one_function({"x", Unit::bytes}, 0, {kMostTotalValue}));
  EXPECT_THROW(builder.merge(one_function({"x", Unit::events}, 0, {})), Error);
  EXPECT_THROW(builder.merge(one_function({"x", Unit::bytes}, 0, {1})), Error);
}

TEST(Merger, CountsOnlyTheLatestSnapshotOfEachCapture) {
  const auto snapshot = [](uint64_t capture, int64_t start, const std::vector<int64_t>& values) {
    Profile profile = one_function({"leaks", Unit::bytes}, start, values);
    profile.capture_id = capture;
    return profile;
  };
  Merger merger;
  for (const Profile& profile :
       {snapshot(1, 200, {5}), snapshot(1, 100, {900}), snapshot(2, 100, {70}),
        snapshot(3, 100, {900}), snapshot(3, 200, {})}) {
    merger.add(profile);
  }
  EXPECT_EQ(total_value(std::move(merger).finish(), 0), 75);
}

TEST(TimeRange, PartsOfASampleAddUp) {
  const Sample sample{.time_ns = 10, .value = 7, .duration_ns = 100};
  for (int64_t cut = 0; cut < 120; ++cut) {
    EXPECT_EQ(TimeRange{.to = cut}.clip(sample).value + TimeRange{.from = cut}.clip(sample).value,
              7);
  }
  const Sample part = TimeRange{30, 71}.clip({.time_ns = 10, .value = 100, .duration_ns = 100});
  EXPECT_EQ(std::tuple(part.time_ns, part.value, part.duration_ns), std::tuple(30, 41, 41));
}

TEST(Pattern, AsTyped) {
  EXPECT_TRUE(Pattern::as_typed("cart\\S").matches("Cart::total"));
  EXPECT_FALSE(Pattern::as_typed("Total").matches("Cart::total"));
  EXPECT_TRUE(Pattern::as_typed("operator(").matches("operator()"));
  const std::string name = R"(a.b(*c)[]{1}|^$\+?)";
  EXPECT_TRUE(Pattern(Pattern::exactly(name)).matches(name));
  EXPECT_FALSE(Pattern(Pattern::exactly("a.b")).matches("axb"));
}

}  // namespace
}  // namespace unspool::profile
