#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "stacks/timeline.h"

namespace unspool::stacks {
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

}  // namespace
}  // namespace unspool::stacks
