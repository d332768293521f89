#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/gzip.h"
#include "formats/read.h"
#include "ui/output_log.h"
#include "ui/site.h"
#include "ui/top/focus.h"

namespace unspool::ui {
namespace {

using namespace profile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr Quotas kTwoSamples{
    .samples = 2, .threads = 9, .stacks = 9, .frames = 99, .locations = 9, .tree_nodes = 99};

// One second of a capture, with its samples at the start.
Profile second_of(const std::string& folded, int64_t second = 0) {
  Log log;
  Profile profile = formats::parse_folded(formats::from_memory(folded), log);
  profile.start_epoch_ns = 7;
  profile.duration_ns = (second + 1) * int64_t{kSecond};
  for (Sample& sample : profile.samples) sample.time_ns = second * int64_t{kSecond};
  return profile;
}

std::unique_ptr<Snapshot> snapshot_of(const SharedProfile& shared, const Query& query = {}) {
  return shared.read([&](const Profile& profile, const SharedProfile::Status& status) {
    return std::make_unique<Snapshot>(profile, status, query);
  });
}

TEST(Snapshot, WeighsByMode) {
  SharedProfile shared({}, Stage::live);
  for (int second = 0; second < 10; ++second) {
    shared.append(second_of(second == 0   ? "old 400"
                            : second == 5 ? "mid 400"
                            : second == 8 ? "new 1"
                                          : "",
                            second));
  }
  const auto total = [&](const Query& query) {
    const auto snapshot = snapshot_of(shared, query);
    return snapshot->value(snapshot->total());
  };
  EXPECT_EQ(total({}), "801");
  EXPECT_EQ(total({.mode = Mode::latest}), "1");
  EXPECT_EQ(total({.mode = Mode::decay}), "301");  // A quarter, a half and most of one.
  EXPECT_EQ(total({.reset_at_ns = 5 * kSecond}), "401");
}

TEST(SharedProfile, LevelsOffAndKeepsItsTotal) {
  const Quotas quotas{
      .samples = 80, .threads = 9, .stacks = 40, .frames = 999, .locations = 99, .tree_nodes = 999};
  SharedProfile shared({}, Stage::live, quotas);
  for (int second = 0; second < 300; ++second) {
    shared.append(second_of(fmt::format("main;f{} 1\nmain;steady 2", second), second));
    shared.read([](const Profile& profile, const SharedProfile::Status&) {
      EXPECT_LE(profile.samples.size(), 112);
      EXPECT_LE(profile.functions.size(), 57);
    });
  }
  const auto snapshot = snapshot_of(shared);
  EXPECT_EQ(snapshot->total(), 900);
  EXPECT_EQ(snapshot->frames[snapshot->costs.front().frame].name, "steady");
  EXPECT_NEAR(snapshot->costs.front().self, 600, 30);
}

TEST(SharedProfile, ReplacesTheSnapshotOfLiveMemory) {
  SharedProfile shared({}, Stage::live);
  for (const char* folded : {"a 5 100\nb 1 30", "a 2 70\nb 1 0"}) {
    Profile latest = second_of(folded);
    latest.events = {{"leaks", Unit::bytes}, {"alloc", Unit::bytes}};
    shared.append(latest);
  }
  EXPECT_EQ(snapshot_of(shared, {.event = 0})->total(), 70);
  EXPECT_EQ(snapshot_of(shared, {.event = 1})->total(), 9);
}

TEST(WebSite, SendsWhatIsNewUnlessTheTablesStartedAfresh) {
  SharedProfile shared({}, Stage::live, kTwoSamples);
  const WebSite site(shared, 0, {.port = 1}, nullptr);
  const auto update = [&] {
    const net::IncomingRequest request{
        .host = "localhost",
        .path = site.url().substr(site.url().find(":1/") + 2) + "data",
        .query = {{"generation", "0"}, {"functions", "1"}, {"samples", "1"}}};
    return formats::gunzip(site.answer(request).body, kMiB);
  };
  shared.append(second_of("earlier 1"));
  shared.append(second_of("later 1"));
  EXPECT_THAT(update(), HasSubstr("later"));
  EXPECT_THAT(update(), Not(HasSubstr("earlier")));
  shared.append(second_of("earlier 1\nlater 1"));
  EXPECT_THAT(update(), HasSubstr("earlier"));
}

TEST(Focus, FollowsItsFrameAsTheTreeChanges) {
  SharedProfile shared({}, Stage::live);
  shared.append(second_of("main;a;x 5\nmain;b;x 1"));
  Focus focus;
  focus.show([&] { return snapshot_of(shared); });
  focus.set_search("x");
  focus.step_to_match(-1);
  shared.append(second_of("main;c 1\nmain;b;x 90", 1));
  focus.show([&] { return snapshot_of(shared, {.reset_at_ns = kSecond}); });
  EXPECT_EQ(focus.snapshot().frame_of(focus.tree()[focus.cursor()].parent).name, "b");
  EXPECT_EQ(focus.matched_weight(), 90);
}

TEST(OutputLog, DropsEscapesHoweverTheyAreSplit) {
  OutputLog log;
  for (const char byte :
       std::string("\033[1;31mred\033(B\033[m\r\n\033]0;title\033\\a\tb\n1%\r2%")) {
    log.add_output({&byte, 1});
  }
  EXPECT_THAT(log.lines(0, 9), ElementsAre("red", "a       b", "2%"));
}

TEST(OutputLog, IsBounded) {
  OutputLog log;
  log.add_output(std::string(2 * OutputLog::kMostLines, '\n') + std::string(2500, 'x'));
  ASSERT_EQ(log.size(), OutputLog::kMostLines + 1);
  EXPECT_EQ(log.lines(OutputLog::kMostLines, 1).at(0).size(), 500);
}

}  // namespace
}  // namespace unspool::ui
