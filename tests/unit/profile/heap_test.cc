#include "profile/heap.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace unspool::profile {
namespace {

TEST(HeapReadings, GrowthIsExplainedThoughAFreeIsSeenBeforeItsPagesGo) {
  const Heap heap{.readings = {{0, 50, 0}, {1, 1050, 1000}, {2, 250, 1001}, {3, 2000, 200}}};
  const auto [resident, live] = explain_growth(heap);
  EXPECT_EQ(resident, 1001);
  EXPECT_EQ(live, 1000);
}

TEST(HeapReadings, ThinningKeepsTheEndsAndThePeak) {
  Heap heap;
  for (int64_t time = 0; time < 20'000; ++time)
    add_reading(heap, {time, time == 777 ? 99 : time % 7});
  EXPECT_LE(heap.readings.size(), 1024);
  EXPECT_EQ(heap.readings.front().time_ns, 0);
  EXPECT_EQ(heap.readings.back().time_ns, 19'999);
  EXPECT_EQ(std::ranges::max(heap.readings, {}, &HeapReading::live_bytes).time_ns, 777);
}

}  // namespace
}  // namespace unspool::profile
