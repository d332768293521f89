#include "push/sinks/series_labels.h"

#include <gmock/gmock.h>

#include <functional>
#include <set>

#include "base/clock.h"
#include "profile/builder.h"

namespace unspool::push {
namespace {

using namespace profile;

class Series : public testing::Test {
 protected:
  // Fits ten seconds of samples, one a millisecond, and returns the sets of labels that they keep.
  std::set<Labels> next_interval(const std::function<Labels(int64_t millisecond)>& labels_at) {
    Builder builder;
    builder.profile() = {.start_epoch_ns = start_ * kMillisecond, .duration_ns = 10 * kSecond};
    const ThreadId thread = builder.intern(Thread{.labels = thread_labels});
    for (int64_t time = 0; time < 10'000; ++time) {
      builder.add({.time_ns = time * kMillisecond,
                   .thread = thread,
                   .context = builder.intern(as_context(labels_at(start_ + time)))});
    }
    start_ += 10'000;
    series_.fit(builder.profile());
    return {builder.profile().contexts.begin(), builder.profile().contexts.end()};
  }

  Labels thread_labels{{"host.name", "here"}};

 private:
  static constexpr int64_t kMillisecond = unspool::kMillisecond;

  Log log_;
  SeriesLabels series_{log_};
  int64_t start_ = 1'000'000;
};

TEST_F(Series, AnIdNeverBecomesOneThoughItsRequestSpansTwoProfiles) {
  for (int interval = 0; interval < 50; ++interval) {
    const auto kept = next_interval([](int64_t time) {
      return Labels{{"request", std::to_string(time / 333)}, {"tenant", std::to_string(time % 2)}};
    });
    ASSERT_EQ(kept, (std::set<Labels>{{{"tenant", "0"}}, {{"tenant", "1"}}}));
  }
}

TEST_F(Series, ARareValueIsSentOnceItRecurs) {
  const auto rare = [](int64_t time) {
    return Labels{{"tenant", time % 10'000 == 7 ? "rare" : ""}};
  };
  EXPECT_THAT(next_interval(rare), testing::IsEmpty());
  EXPECT_EQ(next_interval(rare), (std::set<Labels>{{{"tenant", "rare"}}}));
}

TEST_F(Series, ValuesAndTheirCombinationsAreLimited) {
  EXPECT_EQ(next_interval([](int64_t time) {
              return Labels{{"user", std::to_string(time % 500)}};
            }).size(),
            100);
  const auto pairs = [](int64_t time) {
    return Labels{{"a", std::to_string(time % 97)}, {"b", std::to_string(time % 89)}};
  };
  EXPECT_THAT(next_interval(pairs).size(), testing::AllOf(testing::Gt(800), testing::Le(900)));
}

TEST_F(Series, AThreadWithManyLabelsLeavesRoomForFewer) {
  while (thread_labels.size() < 23)
    thread_labels.emplace_back("k" + std::to_string(thread_labels.size()), "x");
  const auto kept =
      next_interval([](int64_t) { return Labels{{"a", "1"}, {"b", "2"}, {"c", "3"}}; });
  const Labels expected{{"a", "1"}, {"b", "2"}};
  EXPECT_EQ(kept, std::set{expected});
}

TEST_F(Series, AProgramCannotRenameItsSeries) {
  const auto kept = next_interval(
      [](int64_t) { return Labels{{"__name__", "x"}, {"host_name", "x"}, {"service.name", "x"}}; });
  const Labels expected{
      {"label.__name__", "x"}, {"label.host_name", "x"}, {"label.service.name", "x"}};
  EXPECT_EQ(kept, std::set{expected});
}

}  // namespace
}  // namespace unspool::push
