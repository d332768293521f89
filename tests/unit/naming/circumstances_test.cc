#include <gmock/gmock.h>

#include <map>
#include <random>

#include "formats/pprof.h"
#include "formats/read.h"
#include "naming/namer.h"
#include "profile/builder.h"
#include "profile/coarsening.h"
#include "profile/grouping.h"
#include "profile/markers.h"
#include "profile/subset.h"
#include "replay.h"

namespace unspool::naming {
namespace {

using namespace profile;

constexpr Pid kWaiter = 100;
constexpr Pid kWaker = 200;

// Lays out records as the BPF programs do, and hands them to a replay.
class Ring {
 public:
  // No process has a runtime that could read labels from pieces of its memory.
  void define_context(uint64_t key, uint64_t stack, const Labels& labels) {
    replay_.assembly().stacks.define_in_context(
        key, stack, std::make_shared<const stacks::Context>(stacks::Context{as_context(labels)}));
  }

  // With a key this defines a stack, and without one it is a sample. No process has anything
  // mapped, so a stack is its innermost address and a mark of truncation.
  void send_stack(uint64_t key, Pid pid, std::string_view name, uint64_t address) {
    abi::stack_record record{.header = header(abi::RECORD_STACK, pid),
                             .key = key,
                             .count = 1,
                             .user_frames = 1,
                             .outcome = abi::WALK_COMPLETE};
    name.copy(record.comm, sizeof record.comm);
    send(bytes_of(record) + bytes_of(address));
  }

  void send_tally(const abi::tally_key& key, uint64_t count) {
    send(bytes_of(abi::tally_record{header(abi::RECORD_TALLY, kWaiter), key, {.count = count}}));
  }

  bool offer_tally(const abi::tally_key& key) {
    return replay_.reader.handle_tally(key, {.count = 1}, 0);
  }

  Profile profile() { return Namer({}, Naming::now, replay_.log).name(replay_.take()); }

 private:
  template <class T>
  static std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }
  abi::record_header header(abi::record_kind kind, Pid pid) {
    return {.time = ++time_, .pid = pid, .tid = pid, .kind = static_cast<uint8_t>(kind)};
  }
  void send(const std::string& bytes) { replay_.reader.handle(as_bytes(bytes)); }

  replay::Replay replay_;
  uint64_t time_ = 0;
};

std::string describe(const Profile& profile, std::span<const LocationId> stack, ThreadId id) {
  const Thread& thread = profile.threads.at(id);
  std::string text = fmt::format("{}/{}/{}", thread.name, thread.pid, thread.tid);
  for (const auto& [key, value] : thread.labels) text += fmt::format("+{}={}", key, value);
  for (const LocationId frame : stack) {
    const Location& location = profile.locations.at(frame);
    if (location.kind != FrameKind::marker) text += fmt::format("@{:x}", location.address);
  }
  return text;
}

// The total of each distinct "THREAD@STACK KEY=VALUE... <- THREAD@STACK".
using Totals = std::map<std::string, int64_t>;
Totals totals(const Profile& profile) {
  Totals found;
  for (const Sample& sample : profile.samples) {
    const StackParts parts = parts_of(profile, sample.stack);
    std::string text = describe(profile, parts.own, sample.thread);
    if (sample.context != kNoContext) {
      for (const auto& [key, value] : profile.contexts.at(sample.context))
        text += fmt::format(" {}={}", key, value);
    }
    if (sample.cause != kNoCause) text += " <- " + describe(profile, parts.cause, sample.cause);
    found[text] += sample.value;
  }
  return found;
}

Profile through_pprof(const Profile& profile) {
  std::string bytes;
  formats::write_pprof(profile, 0, formats::append_to(bytes));
  Log log;
  return formats::parse_profile(bytes, log);
}

class Circumstances : public testing::Test {
 protected:
  Circumstances() {
    Ring ring;
    ring.send_stack(5, kWaiter, "server", 0xa0);
    ring.send_stack(7, kWaker, "database", 0xb0);
    ring.send_stack(9, kWaker, "database", 0xc0);
    ring.define_context(1, 5, {{"tenant", "acme"}, {"route", "/pay"}});
    ring.define_context(3, 5, {{"tenant", "old"}, {"unset", ""}, {"tenant", "zeta"}});
    ring.send_stack(0, kWaiter, "server", 0xa0);
    ring.send_tally({.stack = 5, .cause = 7, .cause_tid = 201, .tid = kWaiter}, 1);
    ring.send_tally({.stack = 1, .tid = kWaiter}, 11);
    ring.send_tally({.stack = 3, .cause = 7, .cause_tid = 201, .tid = kWaiter}, 20);
    ring.send_tally({.stack = 3, .cause = 9, .cause_tid = 202, .tid = kWaiter}, 30);
    recorded = ring.profile();
  }

  Profile recorded;
  Totals expected{{"server/100/100@a0", 1},
                  {"server/100/100@a0 route=/pay tenant=acme", 11},
                  {"server/100/100@a0 <- database/200/201@b0", 1},
                  {"server/100/100@a0 tenant=zeta <- database/200/201@b0", 20},
                  {"server/100/100@a0 tenant=zeta <- database/200/202@c0", 30}};
};

TEST_F(Circumstances, GoFromTheRingThroughPprofAndBack) {
  EXPECT_EQ(totals(recorded), expected);
  EXPECT_EQ(recorded.contexts.size(), 2);
  const Profile read = through_pprof(through_pprof(recorded));
  EXPECT_EQ(totals(read), expected);
  EXPECT_EQ(read.contexts.size(), 2);
}

TEST_F(Circumstances, SurviveEveryRewritingOfAProfile) {
  Builder merged;
  merged.intern(Labels{{"shifts", "the ids"}});
  merged.intern(Thread{.name = "likewise"});
  merged.merge(recorded);
  EXPECT_EQ(totals(merged.profile()), expected);

  std::ranges::reverse(recorded.samples);
  EXPECT_EQ(totals(subset_of(recorded, recorded.samples).profile), expected);
  EXPECT_EQ(totals(grouped(recorded, parse_groups("thread"))), expected);
  EXPECT_EQ(totals(coarsened(recorded, {5, 99, 99, 99, 99, 99})), expected);
}

TEST(UnknownKeys, HoldATallyBack) {
  Ring ring;
  const abi::tally_key key{.stack = 1, .cause = 7, .cause_tid = 201, .tid = kWaiter};
  EXPECT_FALSE(ring.offer_tally(key));
  ring.define_context(1, 5, {{"tenant", "acme"}});
  EXPECT_FALSE(ring.offer_tally(key));
  ring.send_stack(5, kWaiter, "server", 0xa0);
  EXPECT_FALSE(ring.offer_tally(key));
  ring.send_stack(7, kWaker, "database", 0xb0);
  EXPECT_TRUE(ring.offer_tally(key));
  EXPECT_EQ(totals(ring.profile()),
            (Totals{{"server/100/100@a0 tenant=acme <- database/200/201@b0", 1}}));
}

// Programs choose their contexts' keys, and may choose ours.
TEST(ContextLabels, AreNeverMistakenForAThreads) {
  const std::vector<std::string> keys{
      "thread", "process", "pid", "time", "region", "context.region", "unspool.cause.thread",
      "a b",    ""};
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto some_labels = [&](size_t first_key, size_t last_key) {
      Labels labels;
      for (size_t i = first_key; i <= last_key; ++i) {
        if (random() % 2 == 0) labels.emplace_back(keys[i], std::to_string(random() % 3));
      }
      return labels;
    };
    Builder builder;
    builder.profile().events = {{"hits", Unit::events}};
    const auto some_stack = [&] {
      const std::array frames{builder.intern(Location{.address = 1 + (random() % 3)})};
      return builder.profile().stacks.intern(std::span(frames).first(random() % 2));
    };
    const auto some_thread = [&] {
      return builder.intern(Thread{.tid = static_cast<uint32_t>(random() % 2),
                                   .name = std::string(1 + (random() % 2), 't'),
                                   .labels = some_labels(4, 5)});
    };
    for (int i = 0; i < 6; ++i) {
      Sample sample{.value = 1, .stack = some_stack(), .thread = some_thread()};
      const Labels context = as_context(some_labels(0, keys.size() - 1));
      if (!context.empty()) sample.context = builder.intern(context);
      if (random() % 2 == 0) sample.cause = some_thread();
      builder.add(sample);
    }
    ASSERT_EQ(totals(through_pprof(builder.profile())), totals(builder.profile())) << seed;
  }
}

}  // namespace

}  // namespace unspool::naming
