#include "process/maps.h"

#include <gtest/gtest.h>
#include <sys/sysmacros.h>

namespace unspool::process {
namespace {

TEST(Maps, ReadsEveryField) {
  const auto entries = parse_maps(
      "55d0c0a01000-55d0c0a06000 r-xp 00002000 fe:1a 4242      /opt/my app/bin (deleted)\n"
      "not a mapping\n"
      "7ffd1b5f0000-7ffd1b5f2000 rw-p 00000000 00:00 0 \n");
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].start.value, 0x55d0c0a01000U);
  EXPECT_EQ(entries[0].end.value, 0x55d0c0a06000U);
  EXPECT_EQ(entries[0].offset.value, 0x2000U);
  EXPECT_EQ(entries[0].device, makedev(0xfe, 0x1a));
  EXPECT_EQ(entries[0].inode, 4242U);
  EXPECT_EQ(entries[0].path, "/opt/my app/bin");
  EXPECT_TRUE(entries[0].executable && entries[0].has_file());
  EXPECT_FALSE(entries[1].executable || entries[1].has_file());
}

TEST(Maps, AnonymousMemoryWithAnInodeHasNoFile) {
  const auto entries = parse_maps(
      "1000-2000 r-xs 00000000 00:01 7 /dev/zero (deleted)\n"
      "2000-3000 r-xp 00000000 00:0f 8 /anon_hugepage (deleted)\n");
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_FALSE(entries[0].has_file() || entries[1].has_file());
}

}  // namespace
}  // namespace unspool::process
