#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "target/cpus.h"
#include "target/rights.h"

namespace unspool::target {
namespace {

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
}  // namespace unspool::target
