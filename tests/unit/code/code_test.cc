#include <gtest/gtest.h>

#include "code/compilers/llvm_samples.h"
#include "code/source_text.h"

namespace unspool::code {
namespace {

// The packing is that of DILocation::encodeDiscriminator in LLVM.
TEST(LlvmSamples, UnpacksDiscriminators) {
  LlvmSamples samples;
  const auto add = [&](uint32_t line, uint32_t discriminator) {
    samples.add(std::vector<LlvmSamples::Frame>{{"f", 10, line, discriminator}}, 5);
  };
  add(11, 4);                // Base 2.
  add(12, 17);               // No base, and unrolled 4 times.
  add(13, 2 | (8 << 7));     // Base 1, and unrolled 4 times.
  add(14, 0x40 | 0x80 | 2);  // Base 33, which takes 14 bits.
  add(0, 0);                 // It counts only in the total.
  add(9, 0);                 // From a macro or an #include, before the function.
  EXPECT_EQ(samples.text(), "f:30:0\n 1.2: 5\n 2: 20\n 3.1: 20\n 4.33: 5\n 65535: 5\n");
}

TEST(LlvmSamples, TakesALinesBusiestBlockButAddsUpPrograms) {
  LlvmSamples samples;
  const std::vector<LlvmSamples::Frame> frames{{"outer", 1, 3, 2}, {"inner", 20, 21, 0}};
  samples.add(frames, 7);
  samples.add(frames, 4, {{"callee", 4}, {"not a symbol", 1}});
  samples.merge(LlvmSamples(samples));
  EXPECT_EQ(samples.text(), "outer:22:0\n 2.1: inner:22\n  1: 14 callee:8\n");
}

TEST(SourceText, FindsTheEndOfAFunctionByIndentation) {
  const SourceText text(
      "def a():\n  x\n\n  y\n\n"    // 1 to 5
      "def b\n  x\nend\n"           // 6 to 8
      "void c() { x; }\n}\n"        // 9 and 10
      "void d() {\n\tx;\n}\n  z");  // 11 to 14
  EXPECT_EQ(text.end_of_function(1, 2), 4U);
  EXPECT_EQ(text.end_of_function(6, 6), 8U);
  EXPECT_EQ(text.end_of_function(9, 9), 9U);
  EXPECT_EQ(text.end_of_function(11, 12), 13U);
  EXPECT_EQ(text.end_of_function(11, 13), 13U);
  EXPECT_EQ(text.line_count(), 14U);
}

}  // namespace
}  // namespace unspool::code
