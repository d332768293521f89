#include "push/sinks/fitting.h"

#include <gtest/gtest.h>

#include <set>

namespace unspool::push {
namespace {

constexpr int64_t kMillisecondNs = 1'000'000;

profile::Profile snapshot(int64_t start_ns, int64_t duration_ns) {
  profile::Profile profile;
  profile.start_epoch_ns = start_ns;
  profile.duration_ns = duration_ns;
  profile.events = {{.name = "leaks", .unit = profile::Unit::bytes}};
  profile.threads.emplace_back();
  profile.samples = {{.value = 1, .stack = profile.stacks.intern({})}};
  return profile;
}

int64_t millisecond_of_part(const profile::Profile& whole, uint64_t number) {
  const Part part{.profile = whole, .samples = whole.samples, .number = number};
  profile::Profile fitted = profile_of(part).profile;
  set_apart_in_time(fitted, part);
  return fitted.start_epoch_ns / kMillisecondNs;
}

TEST(Fitting, NoTwoPartsOfSnapshotsShareAMillisecondHoweverShortAnInterval) {
  constexpr uint64_t kParts = 10;
  constexpr int64_t kLong = 200 * kMillisecondNs;
  for (int64_t brief = 0; brief < 15 * kMillisecondNs; brief += 300'000) {
    std::set<int64_t> taken;
    int64_t start = 1'700'000'000'000'500'000;
    for (const int64_t duration : {kLong, brief, kLong}) {
      const profile::Profile whole = snapshot(start, duration);
      for (uint64_t number = 0; number < kParts; ++number) {
        taken.insert(millisecond_of_part(whole, number));
      }
      start += duration;
    }
    EXPECT_EQ(taken.size(), 3 * kParts) << brief;
  }
}

TEST(Fitting, ASnapshotIsDatedAtTheEndOfItsInterval) {
  EXPECT_EQ(millisecond_of_part(snapshot(1000 * kMillisecondNs, 200 * kMillisecondNs), 0), 1200);
}

}  // namespace
}  // namespace unspool::push
