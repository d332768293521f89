#include <gmock/gmock.h>

#include <random>

#include "base/clock.h"
#include "stacks/call_filter.h"
#include "stacks/context_table.h"
#include "stacks/flight_recorder.h"
#include "stacks/stack_dictionary.h"

namespace unspool::stacks {
namespace {

using profile::Labels;
using testing::ElementsAre;

TEST(ContextTable, GivesUpIdsBeforeTenants) {
  constexpr uint64_t kBudget = 100'000;
  ContextTable table(kBudget);
  std::vector<profile::ContextId> ids;
  for (int request = 0; request < 50'000; ++request) {
    ids.push_back(table.intern(
        {{"request", std::to_string(request)}, {"tenant", std::to_string(request % 7)}}));
  }
  EXPECT_LT(table.bytes(), kBudget + 2000);
  const std::vector<Labels> contexts = std::move(table).take();
  EXPECT_EQ(contexts.at(ids[8]), (Labels{{"request", "8"}, {"tenant", "1"}}));
  EXPECT_EQ(contexts.at(ids[49'001]), (Labels{{"tenant", "1"}}));
}

TEST(ContextTable, StaysBoundedWhenEveryKeyOrLateValueIsNew) {
  constexpr uint64_t kBudget = 100'000;
  ContextTable table(kBudget);
  for (int request = 0; request < 50'000; ++request) {
    const std::string tenant = std::to_string(request < 10'000 ? 0 : request);
    table.intern({{"key" + std::to_string(request), "value"}, {"tenant", tenant}});
  }
  EXPECT_LT(table.bytes(), 2 * kBudget);
}

TEST(StackDictionary, AKeyInAContextKeepsItsStackAndIsForgottenAlone) {
  StackDictionary dictionary;
  dictionary.define(5, {.pid = 100});
  const auto context = std::make_shared<const Context>(Context{{{"request", "1"}}});
  dictionary.define_in_context(7, 5, context);
  dictionary.define_in_context(9, 5, context);
  for (uint64_t round = 0; round < 10; ++round) {
    dictionary.age(round);
    dictionary.keep(7);
  }
  EXPECT_EQ(dictionary.find(7)->pid, 100);
  EXPECT_EQ(dictionary.find_context(7), context);
  EXPECT_EQ(dictionary.find_context(5), nullptr);
  EXPECT_EQ(dictionary.find(9), nullptr);
  for (uint64_t round = 0; round < 10; ++round) dictionary.age(round);
  EXPECT_EQ(dictionary.bytes(), 0);
}

class Calls : public testing::Test {
 protected:
  static constexpr profile::EventId kTwin = 1;

  Calls() { filter.turn_on({kTwin}); }

  ContextPtr enter(uint64_t id) {
    return std::make_shared<const Context>(Context{{}, filter.find(id)});
  }
  void sample(const ContextPtr& context) {
    filter.add({}, {.occurrence = {.context = context}, .value = 1});
  }

  std::array<int64_t, 2> values{};  // By event.
  uint64_t counted = 0;
  CallFilter filter{{.record =
                         [this](const Stack&, const Entry& entry) {
                           values.at(entry.event) += entry.value;
                           counted += entry.occurrence.count;
                         },
                     .lose = [](uint64_t) { FAIL(); }}};
};

// The kernel's sums may arrive long after the call's end.
TEST_F(Calls, EverySampleGoesWithItsCallsVerdictWheneverItComes) {
  std::mt19937 random(1);
  std::vector<ContextPtr> contexts;
  std::array<int64_t, 2> expected{};
  const auto is_chosen = [](size_t index) { return index % 3 == 0; };
  for (size_t ended = 0; ended < 500;) {
    if (ended == contexts.size() || random() % 4 == 0) {
      contexts.push_back(enter((2 * contexts.size()) + 1));
    } else if (random() % 3 == 0) {
      filter.end({.id = (2 * ended) + 1}, is_chosen(ended));
      ++ended;
    }
    const size_t index = random() % std::min<size_t>(contexts.size(), 500);
    sample(contexts[index]);
    sample(nullptr);
    ++expected[is_chosen(index) ? 0 : kTwin];
  }
  EXPECT_EQ(values, expected);
  EXPECT_EQ(counted, expected[0]);
  EXPECT_EQ(filter.take_counts(), (profile::Calls{167, 333}));
}

TEST_F(Calls, OneThatIsChosenEarlyCountsOnce) {
  const ContextPtr context = enter(1);
  sample(context);
  filter.choose(1);
  EXPECT_THAT(values, ElementsAre(1, 0));
  filter.choose(1);
  filter.end({.id = 1}, true);
  EXPECT_EQ(filter.take_counts(), (profile::Calls{1, 0}));
}

TEST_F(Calls, OneThatVanishesIsLetGoButNotAtOnce) {
  const std::weak_ptr<Call> vanished = filter.find(1);
  sample(enter(1));
  sample(enter(3));
  filter.review({}, 10);
  filter.end({.id = 3}, true);
  filter.review({}, 20);
  EXPECT_TRUE(vanished.expired());
  EXPECT_THAT(values, ElementsAre(1, 0));
}

class History : public testing::Test {
 protected:
  // Adds a recording for each second until `end`, and returns the seconds at which dumps were made.
  std::vector<uint64_t> run_until(uint64_t end, uint64_t bytes_each = 1000) {
    std::vector<uint64_t> times;
    while (now < end) {
      ++now;
      recorder.add(
          {.profile = {.start_epoch_ns = static_cast<int64_t>(now - 1)}, .bytes = bytes_each},
          now * kSecond);
      if (!recorder.due(now * kSecond, false)) continue;
      times.push_back(now);
      dump = recorder.take();
    }
    return times;
  }
  void raise(const std::string& condition) {
    recorder.raise({(now * kSecond) + 1, condition, condition});
  }

  Log log;
  FlightRecorder recorder{
      {.keep_ns = 10 * kSecond, .when = {"slow", "crash"}, .most_bytes = 50'000}, log};
  uint64_t now = 0;
  std::vector<Recording> dump;
};

TEST_F(History, IsFlatForAnHourAndThenHoldsTheTimeAroundAnAlarm) {
  run_until(10);
  const uint64_t bytes = recorder.bytes();
  EXPECT_THAT(run_until(3600), ElementsAre());
  EXPECT_EQ(recorder.bytes(), bytes);
  raise("slow");
  EXPECT_THAT(run_until(3700), ElementsAre(3602));
  EXPECT_EQ(dump.front().profile.start_epoch_ns, 3590);
  EXPECT_EQ(dump.size(), 12);
}

TEST_F(History, KeepsToItsBytes) {
  run_until(100, 20'000);
  EXPECT_EQ(recorder.bytes(), 40'000);
}

TEST_F(History, LimitsEachConditionByItself) {
  raise("slow");
  raise("slow");
  EXPECT_THAT(run_until(5), ElementsAre(2));
  raise("slow");
  raise("crash");
  EXPECT_EQ(recorder.due(now * kSecond, true), "crash");
  EXPECT_THAT(run_until(10), ElementsAre(7));
  raise("slow");
  EXPECT_THAT(run_until(20), ElementsAre(12));
  EXPECT_EQ(recorder.skipped(), 2);
  EXPECT_EQ(recorder.due(now * kSecond, true), std::nullopt);
}

}  // namespace
}  // namespace unspool::stacks
