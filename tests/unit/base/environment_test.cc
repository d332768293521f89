#include "base/environment.h"

#include <gtest/gtest.h>

namespace unspool {
namespace {

using namespace std::string_view_literals;

TEST(Environment, FindsTheFirstEntryOfTheWholeName) {
  const Environment environment = parse_environment("PATHS=1\0PATH\0PATH=a=b\0PATH=c\0NONE=\0"sv);
  EXPECT_EQ(environment.size(), 5U);
  EXPECT_EQ(find_variable(environment, "PATH"), "a=b");
  EXPECT_EQ(find_variable(environment, "NONE"), "");
  EXPECT_EQ(find_variable(environment, "PAT"), std::nullopt);
}

}  // namespace
}  // namespace unspool
