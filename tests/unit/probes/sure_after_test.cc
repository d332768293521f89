#include <gtest/gtest.h>

#include "probes/plans/plan.h"

namespace unspool::probes {
namespace {

TEST(SureAfter, IsWhenNoReturnCouldFailTheCondition) {
  constexpr uint64_t kNever = UINT64_MAX;
  const std::pair<std::string, uint64_t> cases[] = {
      {"duration > 50", 50},
      {"50 <= duration", 50},
      {"id == 1 && duration > 50", 50},
      {"(id == 1 || id == 2) && duration > 50 && duration >= 70", 70},
      {"ret < 0 || duration > 50", 50},
      {"id == 1 || duration > 50", 50},
      {"(id == 1 && duration > 50) || duration > 70", 70},
      {"duration < 50", kNever},
      {"duration > 50 && duration < 70", kNever},
      {"duration > 50 && ret == 0", kNever},
      {"duration > limit", kNever},
      {"id == 1", kNever},
  };
  for (const auto& [condition, expected] : cases) {
    EXPECT_EQ(sure_after(parse_request("uprobe:handle if " + condition)), expected) << condition;
  }
}

}  // namespace
}  // namespace unspool::probes
