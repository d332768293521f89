#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>

#include "trace/summary_rows.h"

namespace unspool::trace {
namespace {

using triggers::Totals;

// Counts the buckets below the value's, as their definition gives them.
void add(Totals& totals, int64_t value, uint64_t times = 1) {
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  const int shift = std::max(static_cast<int>(std::bit_width(magnitude)) - 5, 0);
  const int bucket = (16 * shift) + static_cast<int>(magnitude >> shift);
  totals.count += times;
  totals.buckets[value < 0 ? -bucket : bucket].count += times;
  totals.buckets[value < 0 ? -bucket : bucket].magnitudes += magnitude * times;
}

// 90 calls of 1,000 ns, 9 of 1,500 and one of 9,000.
Totals hundred_calls() {
  Totals totals;
  add(totals, 1000, 90);
  add(totals, 1500, 9);
  add(totals, 9000);
  return totals;
}

TEST(Distribution, PercentilesGoByRank) {
  const Distribution calls(hundred_calls());
  EXPECT_TRUE(calls.percentile(90) == 1000);
  EXPECT_TRUE(calls.percentile(91) == 1500);
  EXPECT_TRUE(calls.percentile(99) == 1500);
  EXPECT_TRUE(calls.percentile(100) == 9000);
}

TEST(Distribution, RangesHoldExactlyTheirValues) {
  EXPECT_TRUE(rc::check([] {
    const auto values = *rc::gen::nonEmpty<std::vector<int64_t>>();
    Totals totals;
    Number sum = 0;
    for (const int64_t value : values) {
      add(totals, value);
      sum += value;
    }
    const Distribution distribution(totals);
    RC_ASSERT(static_cast<bool>(distribution.total() == sum));
    uint64_t seen = 0;
    for (const Distribution::Range& range : distribution.ranges()) {
      const auto is_inside = [&](int64_t value) { return range.from <= value && value < range.to; };
      RC_ASSERT(range.count == static_cast<uint64_t>(std::ranges::count_if(values, is_inside)));
      seen += range.count;
    }
    RC_ASSERT(seen == values.size());
  }));
}

TEST(SummaryRows, LeaveNoGapAndTheSlowestProbeComesFirst) {
  std::vector<probes::Watch> watches(3);
  watches[1].plan.measured = watches[2].plan.measured = probes::Amount{.is_time = true};
  const std::vector<std::string> probes{"usdt:a:b", "uprobe:f", "uprobe:f"};
  Totals slowest;
  add(slowest, 9000);
  Totals rest;
  add(rest, 1000, 90);
  add(rest, 1500, 9);
  const triggers::Summary summary{.rows = {{.site = 0, .totals = {.count = 500}},
                                           {.site = 1, .totals = slowest},
                                           {.site = 2, .totals = rest}}};
  Log log(Messages{});
  const naming::StackNames names({}, log);
  const auto json = [&](uint64_t most_rows) {
    return summary_as_json(rows_of(summary, watches, probes, names, {most_rows}), std::nullopt);
  };
  const std::string first =
      R"({"probe":"uprobe:f","count":100,"total_ns":112500,"p50_ns":1000,"p90_ns":1000,)"
      R"("p99_ns":1500,"max_ns":9000,"histogram":[{"from_ns":512,"to_ns":1024,"count":90},)"
      R"({"from_ns":1024,"to_ns":2048,"count":9},{"from_ns":2048,"to_ns":4096,"count":0},)"
      R"({"from_ns":4096,"to_ns":8192,"count":0},{"from_ns":8192,"to_ns":16384,"count":1}]})"
      "\n";
  EXPECT_EQ(json(2), first + R"({"probe":"usdt:a:b","count":500})" + "\n");
  EXPECT_EQ(json(1), first + R"({"probe":"usdt:a:b","key":null,"other":true,"count":500})" + "\n");
}

}  // namespace
}  // namespace unspool::trace
