#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "capture/memory_guard.h"
#include "stacks/frame_info_cache.h"
#include "stacks/overwritten_files.h"
#include "stacks/stack_dictionary.h"

namespace unspool::capture {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

stacks::Stack random_stack(uint64_t seed, size_t depth = 200) {
  std::mt19937_64 random(seed);
  stacks::Stack stack{.ending = unwind::Ending::complete, .pid = 7, .thread_name = "worker"};
  for (size_t i = 0; i < depth; ++i) {
    const bool is_kernel = random() % 8 == 0;
    stack.frames.push_back({nullptr,
                            (is_kernel ? ~uint64_t{0} << 32 : 0) + (random() % (32 * kMiB)),
                            is_kernel ? profile::FrameKind::kernel : profile::FrameKind::native});
  }
  return stack;
}

TEST(StackDictionary, PacksAFloodAndGivesBackTheSameStacks) {
  stacks::StackDictionary stacks;
  stacks.set_share(2 * kMiB);
  for (uint64_t key = 1; key <= 1000; ++key) stacks.define(key, random_stack(key));
  EXPECT_FALSE(stacks.is_over_share());
  for (uint64_t key = 1; key <= 1000; ++key) {
    ASSERT_TRUE(stacks.find(key)->frames == random_stack(key).frames);
    ASSERT_EQ(stacks.find(key)->thread_name, "worker");
  }
  EXPECT_TRUE(stacks.is_due_to_age(kSecond));
  for (int round = 0; round < 4; ++round) stacks.age(0);
  EXPECT_EQ(stacks.bytes(), 0);
}

TEST(StackDictionary, KeepsWholeAStackThatDoesNotPack) {
  stacks::Stack scattered;
  for (uint64_t i = 0; i < 1000; ++i) scattered.frames.push_back({nullptr, i << 32});
  stacks::StackDictionary stacks;
  stacks.set_share(0);
  for (const uint64_t key : {1, 2}) stacks.define(key, scattered);
  EXPECT_TRUE(stacks.find(2)->frames == scattered.frames);
}

class Guard : public testing::Test {
 protected:
  static stacks::Options own_process() {
    stacks::Options options;
    options.target.pids = {static_cast<Pid>(getpid())};
    return options;
  }

  void guard(bool has_memory) {
    MemoryGuard({.stack_bytes = 0,
                 .recording_bytes = 0,
                 .can_grow_by = [=](uint64_t /*bytes*/) { return has_memory; }},
                workspace_)
        .check(0);
  }

  std::string warnings_;
  Log log_{Severity::warning, [this](Severity, std::string_view text) { warnings_ += text; }};
  triggers::Workspace workspace_{
      process::live_system(), own_process(), {{.name = "cpu"}}, [](auto, const auto&) {}, log_};
};

TEST_F(Guard, MarksTheStacksThatItCutsAndHasThemSentAgain) {
  stacks::StackDictionary& stacks = workspace_.stacks;
  stacks.define(1, random_stack(1));
  guard(true);
  stacks.define(2, random_stack(2));
  EXPECT_EQ(warnings_, "");

  guard(false);
  stacks.define(3, random_stack(3));
  EXPECT_THAT(warnings_, HasSubstr("raise --memory"));
  EXPECT_EQ(stacks.find(2)->ending, unwind::Ending::complete);
  EXPECT_EQ(stacks.find(3)->ending, unwind::Ending::buffer_full);
  EXPECT_EQ(stacks.find(3)->frames.size(), 1);
  EXPECT_THAT(stacks.age(0), ElementsAre(3));

  guard(true);
  stacks.define(3, random_stack(3));
  EXPECT_TRUE(stacks.find(3)->frames == random_stack(3).frames);
}

TEST_F(Guard, CountsTheSamplesThatItLoses) {
  stacks::Recorder& recorder = workspace_.recorder;
  for (const bool has_memory : {true, true, false, false, false, true}) {
    guard(has_memory);
    const uint64_t before = recorder.bytes();
    recorder.add(random_stack(before), {}, 0, 1);
    EXPECT_EQ(recorder.bytes() > before, has_memory);
  }
  const profile::Profile profile = recorder.take(0).profile;
  EXPECT_EQ(profile.samples.size(), 3);
  EXPECT_EQ(profile.quality.taken, 6);
  EXPECT_EQ(profile.quality.lost, 3);
  EXPECT_THAT(warnings_, HasSubstr("counted as lost"));
  EXPECT_EQ(recorder.bytes(), 0);
}

process::MappedFile file_numbered(uint64_t inode) {
  process::MappedFile file({.inode = inode}, "program");
  file.elf = elf::File::open("/bin/sh");
  return file;
}

TEST(FrameInfoCache, AStreamOfNewFilesNeitherFillsItNorEvictsWhatIsNeededAgain) {
  Log log;
  const process::MappedFile regular = file_numbered(1);
  const uint64_t each = unwind::CallFrameInfo(regular.elf).bytes();
  stacks::FrameInfoCache cache(10 * each, {}, log);
  std::weak_ptr<const unwind::CallFrameInfo> info;
  int reads = 0;
  for (uint64_t step = 10; step < 200; ++step) {
    if (step % 10 == 0) {
      reads += int{info.expired()};
      info = cache.get(regular);
    }
    cache.get(file_numbered(step));
    cache.trim(step * 100 * kMillisecond);
    ASSERT_LE(cache.bytes(), 5 * each);
  }
  EXPECT_EQ(reads, 2);
}

TEST(FileCopies, CountForAsLongAsTheyAreHeld) {
  const std::string path = fmt::format("{}copied-{}", testing::TempDir(), getpid());
  std::filesystem::copy_file("/bin/sh", path);
  Log log;
  const process::MappedFilePtr file = process::MappedFiles(process::live_system(), log).open(path);
  stacks::FileCopies copies;
  copies.set_limit(file->identity.size);
  elf::FilePtr copy = copies.copy_if_at_risk(*file);
  EXPECT_NE(copy, nullptr);
  EXPECT_EQ(copies.copy_if_at_risk(*file), nullptr);
  copy.reset();
  EXPECT_EQ(copies.bytes(), 0);
  EXPECT_NE(copies.copy_if_at_risk(*file), nullptr);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace unspool::capture
