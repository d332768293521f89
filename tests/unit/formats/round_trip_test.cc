#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/error.h"
#include "formats/folded.h"
#include "formats/gzip.h"
#include "formats/pprof.h"
#include "formats/read.h"
#include "formats/summary.h"
#include "formats/text_lines.h"
#include "formats/wording.h"
#include "profile/builder.h"

namespace unspool::formats {
namespace {

using namespace profile;

Profile random_profile(uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  const std::vector<std::string> names{"main", "f<a, b>", "a;b", "é\"\\", "x y", "[truncated: z]"};
  Builder builder;
  Profile& profile = builder.profile();
  profile.title = "a title";
  profile.start_epoch_ns = 1'700'000'000'000'000'000;
  profile.duration_ns = 1000;
  profile.extent = Extent::window;
  profile.capture_id = 77;
  profile.heap = {{"one source", "another"}, 9e12, 16, {{0, 0, -4096}, {500, 1 << 30, 1 << 20}}};
  profile.quality = {"bpf", 10, 4, {{"one reason", 3}}, 2, 1, 4};
  profile.events = {{"cpu", Unit::samples, 1'001'001},
                    {"off-cpu", Unit::nanoseconds},
                    {"alloc", Unit::bytes},
                    {"uprobe:libc:free", Unit::events}};
  for (const char* path : {"/bin/app", "[kernel.kallsyms]"}) {
    builder.intern(Object{path, "ab12", 0x1000, 0x2000, 0x400, true});
  }
  for (int i = 0; i < 50; ++i) {
    std::vector<LocationId> stack(below(6));
    for (LocationId& id : stack) {
      Location location{static_cast<FrameKind>(below(5)), below(3) - 1, below(9)};
      for (uint32_t lines = below(3); lines > 0; --lines) {
        const uint32_t start_line = below(3);
        const Function function{names[below(names.size())], "_Z1f", "a.cc", start_line,
                                start_line == 1 ? "a.y" : ""};
        location.lines.push_back({builder.intern(function), below(3), below(3)});
      }
      id = builder.intern(location);
    }
    const Thread thread{1 + below(2), 1 + below(3), "app", "pool", {{"pod", names[below(2)]}}};
    builder.add({below(1000), 1 + below(9000), profile.stacks.intern(stack), builder.intern(thread),
                 below(4), static_cast<int16_t>(static_cast<int>(below(3)) - 1), 1 + below(50)});
  }
  return std::move(profile);
}

// Every fact about every sample, without any id.
std::multiset<std::string> facts(const Profile& profile) {
  std::multiset<std::string> result;
  for (const Sample& sample : profile.samples) {
    const Thread& thread = profile.threads[sample.thread];
    const Event& event = profile.events[sample.event];
    std::string text = fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", sample.duration_ns,
                                   event.name, static_cast<int>(event.unit), event.period_ns,
                                   sample.time_ns, sample.value, sample.cpu, thread.pid, thread.tid,
                                   thread.process_name, thread.name, thread.labels.at(0).second);
    for (const LocationId id : profile.stacks[sample.stack]) {
      const Location& location = profile.locations[id];
      const Object object =
          location.object == kNoObject ? Object() : profile.objects[location.object];
      text += fmt::format("|{} {} {} {} {} {}", static_cast<int>(location.kind), location.address,
                          object.path, object.build_id, object.limit, object.file_offset);
      for (const Line& line : location.lines) {
        const Function& function = profile.functions[line.function];
        text += fmt::format(",{} {} {} {} {} {} {}", function.home_file, function.name,
                            function.system_name, function.file, function.start_line, line.line,
                            line.column);
      }
    }
    result.insert(text);
  }
  return result;
}

std::string written(decltype(write_folded) write, const Profile& profile, EventId shown = 0) {
  std::string bytes;
  write(profile, shown, append_to(bytes));
  return bytes;
}

TEST(Pprof, KeepsEverything) {
  Log log;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const Profile profile = random_profile(seed);
    const Profile read = parse_profile(written(write_pprof, profile, seed % 4), log);
    ASSERT_EQ(facts(read), facts(profile)) << "seed " << seed;
    EXPECT_EQ(read.events.front(), profile.events[seed % 4]);
    EXPECT_EQ(read.quality, profile.quality);
    EXPECT_EQ(read.heap, profile.heap);
    EXPECT_EQ(
        std::tie(read.title, read.start_epoch_ns, read.duration_ns, read.extent, read.capture_id),
        std::tie(profile.title, profile.start_epoch_ns, profile.duration_ns, profile.extent,
                 profile.capture_id));
  }
}

TEST(Folded, ReadsBackAsWritten) {
  Log log;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const std::string text = written(write_folded, random_profile(seed), seed % 4);
    EXPECT_EQ(written(write_folded, parse_profile(text, log)), text) << "seed " << seed;
  }
}

TEST(Folded, TwoColumnsAreBeforeAndAfter) {
  Log log;
  const Profile profile = parse_profile("a;b 1 2\na;c 3 0\n", log);
  EXPECT_EQ(written(write_folded, profile, 0), "a;b 2\n");
  EXPECT_EQ(written(write_folded, profile, 1), "a;b 1\na;c 3\n");
}

TEST(Folded, FractionsKeepTheirRatio) {
  Log log;
  EXPECT_EQ(written(write_folded, parse_profile("a 0.25\nb 2\n", log)), "a 250\nb 2000\n");
}

TEST(TextLines, ReadsAnyEndingsHoweverTheTextIsSplit) {
  const std::string_view text = "a\r\n\r\nb\rc\n\nd";
  TextLines lines(
      [&, at = size_t{0}]() mutable { return text.substr(std::min(at++, text.size()), 1); });
  std::vector<std::string> read;
  while (lines.next()) read.emplace_back(lines.line());
  EXPECT_THAT(read, testing::ElementsAre("a", "", "b", "c", "", "d"));
}

TEST(Summary, ChargesMemoryAndProbesToTheCaller) {
  Log log;
  Profile profile = parse_profile(
      "main;load;operator new;malloc 3\nmain;save;zmalloc;ztrymalloc_usable;malloc 1\n", log);
  for (const Event& event : {Event{"alloc", Unit::bytes}, Event{"uprobe:malloc", Unit::events}}) {
    profile.events = {event};
    EXPECT_THAT(hottest_functions(profile, 0, 80),
                testing::ContainsRegex("75.0%.*load\n25.0%.*save\n$"));
  }
}

TEST(Wording, AbbreviatesTemplatesAndThenScopes) {
  EXPECT_EQ(abbreviated("ns::Map<a::B<c>>::find", 30), "ns::Map<a::B<c>>::find");
  EXPECT_EQ(abbreviated("ns::Map<a::B<c>>::find", 13), "ns::Map::find");
  EXPECT_EQ(abbreviated("ns::Map<a::B<c>>::find", 12), "Map::find");
  EXPECT_EQ(abbreviated("ns::Map<a::B<c>>::find", 2), "find");
  EXPECT_EQ(abbreviated("std::ostream::operator<<", 12), "operator<<");
  EXPECT_EQ(abbreviated("example.org/a/b.(*T).Run", 11), "b.(*T).Run");
  EXPECT_EQ(abbreviated("main.<locals>.<lambda>", 11), "<lambda>");
}

TEST(Gzip, KeepsEverythingOnEitherSideOfItsBuffer) {
  for (const size_t pieces : {0, 1, 40, 50}) {
    std::string plain;
    std::string packed;
    GzipWriter writer([&](std::string_view data) { packed += data; });
    for (size_t i = 0; i < pieces; ++i) {
      const std::string piece(100'000, static_cast<char>('A' + i));
      writer.write(piece);
      plain += piece;
    }
    writer.finish();
    EXPECT_TRUE(gunzip(packed, UINT32_MAX) == plain) << pieces;
  }
}

}  // namespace
}  // namespace unspool::formats
