#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "capture/cpus.h"
#include "capture/rights.h"
#include "capture/timeline.h"

namespace unspool::capture {
namespace {

struct Stamp {
  uint64_t time;
  uint64_t arrival;

  auto operator<=>(const Stamp&) const = default;
};

struct Collected final : RecordSource {
  std::vector<int> fds() const override { return {}; }
  void read(Timeline& /*timeline*/) override {}
  void handle(ByteSpan record) override { stamps.push_back(ByteReader(record).read<Stamp>()); }

  std::vector<Stamp> stamps;
};

TEST(Timeline, GivesEachRecordOnceInOrderOfTimeAndThenOfArrival) {
  std::mt19937_64 random(1);
  Timeline timeline;
  Collected source;
  std::vector<Stamp> added;
  for (uint64_t watermark = 0; watermark < 2000; watermark += 10) {
    for (uint64_t left = random() % 30; left > 0; --left) {
      const Stamp stamp = added.emplace_back(Stamp{watermark + 1 + (random() % 40), added.size()});
      const ByteSpan bytes(reinterpret_cast<const uint8_t*>(&stamp), sizeof stamp);
      const size_t wrap = random() % bytes.size();
      timeline.add(stamp.time, source, bytes.first(wrap), bytes.subspan(wrap));
    }
    timeline.dispatch_until(watermark + 10);
    ASSERT_TRUE(source.stamps.empty() || source.stamps.back().time <= watermark + 10);
  }
  timeline.dispatch_until(UINT64_MAX);
  std::ranges::sort(added);
  EXPECT_TRUE(source.stamps == added);
  EXPECT_TRUE(timeline.empty());
}

TEST(Rights, KnowsWhichKernelsDeadlock) {
  for (const char* release : {"5.19.0", "6.0.12-arch1", "6.1.35", "6.2.0-39-generic", "6.3.9"}) {
    EXPECT_TRUE(deadlocks_on_user_reads(release, "#1 SMP")) << release;
  }
  for (const char* release : {"5.10.200", "5.18.19", "6.1.36", "6.3.10", "6.4.0-rc1", "7.3"}) {
    EXPECT_FALSE(deadlocks_on_user_reads(release, "#1 SMP")) << release;
  }
  EXPECT_TRUE(deadlocks_on_user_reads("6.1.0-9-amd64", "#1 SMP Debian 6.1.27-1 (2023-05-08)"));
  EXPECT_FALSE(deadlocks_on_user_reads("6.1.0-59-amd64", "#1 SMP Debian 6.1.195-1"));
}

TEST(Cpus, ReadsLists) {
  EXPECT_THAT(parse_cpu_list("8,0-2,1"), testing::ElementsAre(0, 1, 2, 8));
  for (const char* bad : {"", "3-1", "a", "1,,2", "0-99999999"}) {
    EXPECT_THROW(parse_cpu_list(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace unspool::capture
