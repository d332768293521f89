#include "base/text.h"

#include <gtest/gtest.h>

namespace unspool {
namespace {

TEST(Printable, ReplacesEachBadByteAndKeepsTheRest) {
  EXPECT_EQ(printable(""), "");
  EXPECT_EQ(printable("Zoë<T>"), "Zoë<T>");
  EXPECT_EQ(printable("\na\x1b\xff"
                      "b\xc3"),
            "�a��b�");
}

}  // namespace
}  // namespace unspool
