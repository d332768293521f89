#include "unwind/table_cache.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace unspool::unwind {
namespace {

namespace fs = std::filesystem;

class Cache : public ::testing::Test {
 public:
  ~Cache() override { fs::remove_all(folder); }

  bool gives_the_right_table() {
    return std::ranges::equal(cache.get(large, "key").words(), right.words());
  }
  fs::path only_file() const { return fs::directory_iterator(folder / "tables")->path(); }
  void store(const std::string& bytes) const { std::ofstream(only_file()) << bytes; }

  const fs::path folder = fs::temp_directory_path() / ("unspool-cache-" + std::to_string(getpid()));
  const CallFrameInfo large{elf::File::open("/usr/lib/x86_64-linux-gnu/libcrypto.so.3")};
  const Table right{large};
  const Table other{CallFrameInfo(elf::File::open("/bin/true"))};
  TableCache cache{folder};
};

TEST_F(Cache, ReadsWhatItStored) {
  EXPECT_TRUE(gives_the_right_table());
  EXPECT_TRUE(gives_the_right_table());
  store(other.serialize());
  EXPECT_EQ(cache.get(large, "key").bytes(), other.bytes());
}

TEST_F(Cache, CompilesAgainWhatIsDamaged) {
  ASSERT_TRUE(gives_the_right_table());
  std::string flipped = right.serialize();
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string& bytes : {std::string(), flipped, right.serialize().substr(0, 999)}) {
    store(bytes);
    EXPECT_TRUE(gives_the_right_table());
    EXPECT_EQ(fs::file_size(only_file()), flipped.size());
  }
}

TEST_F(Cache, DistrustsAFolderThatOthersCanWrite) {
  ASSERT_TRUE(gives_the_right_table());
  EXPECT_EQ(fs::status(folder / "tables").permissions(), fs::perms::owner_all);
  store(other.serialize());
  fs::permissions(folder / "tables", fs::perms::all);
  EXPECT_TRUE(gives_the_right_table());
}

}  // namespace
}  // namespace unspool::unwind
