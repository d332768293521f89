#include <gtest/gtest.h>

#include "runtimes/dotnet/metadata.h"

namespace unspool::runtimes::dotnet {
namespace {

// These are the examples in ECMA-335, II.23.2.
TEST(DotnetNumbers, AreReadAsTheStandardHasThem) {
  const Bytes plain{0x03, 0x7f, 0x80, 0x80, 0xae, 0x57, 0xbf, 0xff,
                    0xc0, 0x00, 0x40, 0x00, 0xdf, 0xff, 0xff, 0xff};
  ByteReader reader(plain);
  for (const uint32_t value : {0x03U, 0x7fU, 0x80U, 0x2e57U, 0x3fffU, 0x4000U, 0x1fffffffU}) {
    EXPECT_EQ(read_compressed(reader), value);
  }
  const Bytes with_signs{0x06, 0x7b, 0x80, 0x80, 0x01, 0xc0, 0x00, 0x40, 0x00, 0x80,
                         0x01, 0xdf, 0xff, 0xff, 0xfe, 0xc0, 0x00, 0x00, 0x01};
  reader = ByteReader(with_signs);
  for (const int32_t value : {3, -3, 64, -64, 8192, -8192, 268435455, -268435456}) {
    EXPECT_EQ(read_signed_compressed(reader), value);
  }
}

}  // namespace
}  // namespace unspool::runtimes::dotnet
