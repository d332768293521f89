#include "base/units.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace unspool {
namespace {

TEST(Units, ParsesDurations) {
  EXPECT_EQ(parse_duration("10"), 10'000'000'000U);
  EXPECT_EQ(parse_duration("250ms"), 250'000'000U);
  EXPECT_EQ(parse_duration("1.5us"), 1500U);
  EXPECT_EQ(parse_duration("1m30s"), 90'000'000'000U);
  for (const char* bad : {"", "s", "-1s", "1m30", "5 parsecs", "nan", "1e3", "99999999999h"}) {
    EXPECT_THROW(parse_duration(bad), Error) << bad;
  }
}

TEST(Units, ParsesSizes) {
  EXPECT_EQ(parse_size("512"), 512U);
  EXPECT_EQ(parse_size("64k"), 65536U);
  EXPECT_EQ(parse_size("1.5MiB"), 1572864U);
  EXPECT_THROW(parse_size("12 bushels"), Error);
}

TEST(Units, Formats) {
  EXPECT_EQ(format_duration(1'250'000), "1.25 ms");
  EXPECT_EQ(format_size(1000), "1000 B");
  EXPECT_EQ(format_size(3'670'016), "3.5 MiB");
  EXPECT_EQ(format_count(1'234'567), "1,234,567");
  EXPECT_EQ(format_count(123), "123");
}

}  // namespace
}  // namespace unspool
