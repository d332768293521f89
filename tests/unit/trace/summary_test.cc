#include "trace/latencies.h"

#include <gtest/gtest.h>

namespace unspool::trace {
namespace {

// 90 calls of 1,000 ns, 9 of 1,500 and one of 9,000.
Latencies hundred_calls() {
  return {"uprobe:f", true, {{100, {90, 90'000}}, {110, {9, 13'500}}, {150, {1, 9'000}}}};
}

TEST(Latencies, PercentilesGoByRank) {
  const Latencies calls = hundred_calls();
  EXPECT_EQ(calls.percentile(90), 1000);
  EXPECT_EQ(calls.percentile(91), 1500);
  EXPECT_EQ(calls.percentile(99), 1500);
  EXPECT_EQ(calls.percentile(100), 9000);
}

TEST(Latencies, RowsLeaveNoGapAndTheSlowestProbeComesFirst) {
  EXPECT_EQ(latencies_as_json({{"usdt:a:b", false, {{0, {500, 0}}}}, hundred_calls()}),
            R"({"probe":"uprobe:f","count":100,"total_ns":112500,"p50_ns":1000,"p90_ns":1000,)"
            R"("p99_ns":1500,"max_ns":9000,"histogram":[{"from_ns":512,"to_ns":1024,"count":90},)"
            R"({"from_ns":1024,"to_ns":2048,"count":9},{"from_ns":2048,"to_ns":4096,"count":0},)"
            R"({"from_ns":4096,"to_ns":8192,"count":0},{"from_ns":8192,"to_ns":16384,"count":1}]})"
            "\n"
            R"({"probe":"usdt:a:b","count":500})"
            "\n");
}

}  // namespace
}  // namespace unspool::trace
