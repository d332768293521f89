#include "symbols/namer_cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

namespace unspool::symbols {
namespace {

// This program has symbols enough to count as large.
elf::FilePtr large_file() { return elf::File::open("/proc/self/exe"); }

class NamerCacheTest : public testing::Test {
 protected:
  Log log_;
  elf::DebugFiles debug_files_{{}, log_};
  NamerCache cache_{debug_files_, log_};
};

TEST_F(NamerCacheTest, ForgetsTheLeastUsedBeforeItReadsALargeObject) {
  const elf::FilePtr regular = elf::File::open(NAMED_STRIPPED);
  const elf::FilePtr passing = elf::File::open(NAMED_STRIPPED);
  for (const elf::FilePtr* file : {&regular, &regular, &passing}) cache_.lease(*file);
  const auto is_held = [](const elf::FilePtr& file) { return file.use_count() > 1; };
  cache_.limit_memory([&](uint64_t bytes) { return bytes == 0 || !is_held(passing); });
  EXPECT_TRUE(cache_.make_room());
  EXPECT_TRUE(is_held(passing));
  cache_.lease(large_file());
  EXPECT_FALSE(is_held(passing));
  EXPECT_TRUE(is_held(regular));
}

TEST_F(NamerCacheTest, ReadsLargeObjectsOneAtATimeWhenNoneFits) {
  cache_.limit_memory([](uint64_t /*bytes*/) { return false; });
  std::atomic<int> readers = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const NamerCache::Lease namer = cache_.lease(large_file());
      EXPECT_EQ(++readers, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      EXPECT_TRUE(namer->address_of("main"));
      --readers;
    });
  }
}

}  // namespace
}  // namespace unspool::symbols
