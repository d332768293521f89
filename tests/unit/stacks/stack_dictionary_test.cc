#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "stacks/stack_dictionary.h"

namespace unspool::stacks {
namespace {

TEST(StackDictionary, ForgetsOnlyWhatTheKernelWillSendAgain) {
  StackDictionary stacks;
  for (const uint64_t key : {1, 2, 3}) stacks.define(key, {});
  const auto age_using_1 = [&] {
    stacks.find(1);
    return stacks.age(0);
  };
  EXPECT_THAT(age_using_1(), testing::IsEmpty());
  EXPECT_THAT(age_using_1(), testing::UnorderedElementsAre(2, 3));
  EXPECT_THAT(age_using_1(), testing::IsEmpty());
  EXPECT_NE(stacks.find(2), nullptr);
  EXPECT_THAT(age_using_1(), testing::IsEmpty());
  EXPECT_EQ(stacks.find(3), nullptr);
  EXPECT_THAT(age_using_1(), testing::ElementsAre(2));
}

TEST(StackDictionary, AgesSoonerUnderAFlood) {
  StackDictionary stacks;
  stacks.define(1, {});
  EXPECT_FALSE(stacks.is_due_to_age(kSecond));
  for (uint64_t key = 2; key < 20'000; ++key) stacks.define(key, {});
  EXPECT_FALSE(stacks.is_due_to_age(200 * kMillisecond));
  EXPECT_TRUE(stacks.is_due_to_age(kSecond));
}

}  // namespace
}  // namespace unspool::stacks
