#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <protozero/pbf_writer.hpp>

#include <filesystem>
#include <random>

#include "base/error.h"
#include "base/folders.h"
#include "push/delivery/queue.h"
#include "push/sinks/fitting.h"

namespace unspool::push {
namespace {

using namespace profile;

// Location N is named "fN", unless it is the last.
Profile profile_with(const std::vector<LocationId>& stack, LocationId locations) {
  Profile profile{.events = {{"cpu", Unit::samples, 1000}}, .objects = {{"/app"}}, .threads = {{}}};
  for (LocationId id = 0; id < locations; ++id) {
    profile.functions.push_back({.name = "f" + std::to_string(id)});
    profile.locations.push_back({.object = 0, .address = 1 + id, .lines = {{id}}});
  }
  profile.locations.back().lines.clear();
  profile.samples = {{.value = 1, .stack = profile.stacks.intern(stack)}};
  return profile;
}

std::vector<std::string> names_of_first_sample(const Profile& profile) {
  std::vector<std::string> names;
  for (const LocationId id : profile.stacks[profile.samples[0].stack]) {
    for (const Line& line : profile.locations[id].lines) {
      names.push_back(profile.functions[line.function].name);
    }
  }
  return names;
}

TEST(Fitting, KeepsEveryFrameOfADeepStackInAThousandLocations) {
  std::mt19937 random(1);
  for (const size_t depth : {1, 1000, 1001, 1031, 1032, 2048, 2300}) {
    std::vector<LocationId> stack(depth);
    for (LocationId& id : stack) id = random() % 9;
    Profile profile = profile_with(stack, 10);
    const std::vector<std::string> before = names_of_first_sample(profile);
    shorten_stacks(profile);
    EXPECT_EQ(names_of_first_sample(profile), before);
    EXPECT_LE(profile.stacks[profile.samples[0].stack].size(), 1000);
  }
}

TEST(Fitting, SaysSoIfUnnamedFramesHadToGo) {
  std::vector<LocationId> stack(1500, 1);
  stack[0] = 0;
  Profile profile = profile_with(stack, 2);
  shorten_stacks(profile);
  EXPECT_THAT(names_of_first_sample(profile), testing::ElementsAre("f0", "[truncated: too deep]"));
  EXPECT_EQ(profile.stacks[profile.samples[0].stack].size(), 1000);
}

TEST(Fitting, TakesOnlySerialNumbersOutOfThreadNames) {
  const auto fitted = [](const char* name) {
    Profile profile{.threads = {{.name = name}}};
    forget_ids(profile);
    return profile.threads[0].name;
  };
  EXPECT_EQ(fitted("Thread-1234"), "Thread-*");
  EXPECT_EQ(fitted("pool-512-thread"), "pool-*-thread");
  EXPECT_EQ(fitted("job_100_\xff"), "job_*_\xff");
  for (const char* name : {"worker-63", "sha256sum", "x264", ""}) EXPECT_EQ(fitted(name), name);
}

class Spool : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  Queue open() { return {{.spool = folder_}, log_}; }
  std::filesystem::path folder() const { return folder_; }

  static Parcel parcel_of(size_t samples) {
    Profile profile = profile_with({0}, 2);
    profile.samples.resize(samples, profile.samples[0]);
    Parcel parcel = Parcel::pack(profile, {});
    parcel.file_hashes = {{"key", "hash"}};
    return parcel;
  }

 private:
  std::string folder_ = testing::TempDir() + "unspool-XXXXXX";
  Log log_;
};

TEST_F(Spool, RemembersHowManyPartsWereSent) {
  {
    Queue queue = open();
    queue.push(std::make_shared<const Parcel>(parcel_of(9)));
    for (const uint64_t samples : {2, 0, 3}) queue.advance(samples);
  }
  EXPECT_THAT(open().front(),
              testing::Optional(testing::Field(&Queue::Position::done, testing::FieldsAre(5, 2))));
}

TEST_F(Spool, OpensTheFirstFormat) {
  std::string bytes;
  protozero::pbf_writer message(bytes);
  message.add_uint64(1, 77);
  message.add_uint64(2, 1'700'000'000'000'000'000);
  message.add_uint64(3, 9);
  message.add_bytes(5, parcel_of(9).pprof);
  write_file(folder() / "000000000004-3-of-9.parcel", bytes);
  const Queue::Position position = open().front().value_or(Queue::Position());
  ASSERT_NE(position.parcel, nullptr);
  EXPECT_EQ(position.done.samples, 3);
  EXPECT_EQ(position.parcel->unpack()->profile.samples.size(), 9);
}

// Some bytes mean nothing, such as the time in a gzip header.
TEST_F(Spool, NoticesEveryFlippedBitThatMatters) {
  Parcel whole = parcel_of(9);
  whole.id = 6175959786823220891;  // The checksum for this id happens to read as valid fields.
  const std::string bytes = whole.serialize();
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    const Parcel read = Parcel::deserialize(damaged);
    try {
      EXPECT_EQ(names_of_first_sample(read.unpack()->profile), std::vector<std::string>{"f0"});
    } catch (const Error&) {
      continue;
    }
    EXPECT_EQ(std::tie(read.id, read.start_epoch_ns, read.samples, read.file_hashes),
              std::tie(whole.id, whole.start_epoch_ns, whole.samples, whole.file_hashes))
        << bit;
  }
}

}  // namespace
}  // namespace unspool::push
