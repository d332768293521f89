#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>

#include "bpf/runtimes/list.h"
#include "runtimes/hotspot/classes.h"
#include "runtimes/hotspot/method.h"
#include "runtimes/hotspot/packed_numbers.h"
#include "runtimes/recent.h"

namespace unspool::runtimes::hotspot {
namespace {

// The least and greatest number of each length, from the coding's definition in Pack200 and in the
// JDK's unsigned5.hpp.
TEST(PackedNumbers, AreReadAtEachLength) {
  const auto read = [](const Bytes& bytes, int version) {
    PackedNumbers numbers(bytes, version);
    const uint32_t value = numbers.next();
    EXPECT_TRUE(numbers.ok());
    numbers.byte();
    EXPECT_FALSE(numbers.ok());
    return value;
  };
  EXPECT_EQ(read({191}, 17), 191);
  EXPECT_EQ(read({192, 0}, 17), 192);
  EXPECT_EQ(read({255, 191}, 17), 12479);
  EXPECT_EQ(read({192, 192, 0}, 17), 12480);
  EXPECT_EQ(read({1}, 21), 0);
  EXPECT_EQ(read({191}, 21), 190);
  EXPECT_EQ(read({192, 1}, 21), 191);
  EXPECT_EQ(read({255, 191}, 21), 12414);
  EXPECT_EQ(read({192, 192, 1}, 21), 12415);
}

TEST(JavaMethod, FindsLinesInATableThatGoesBack) {
  // Bytecode 0 is on line 100, 5 on 102, 40 on 99, and last in the table, 10 on 103.
  const Bytes table{0xff, 0, 200, 0, (5 << 3) | 2, 0xff, 70, 5, 0xff, 59, 8, 0};
  const Method method("shop/Cart", "total", "Cart.java", read_line_table(table, 17));
  const std::vector<std::pair<uint32_t, uint32_t>> lines{{0, 100},  {4, 100}, {5, 102},
                                                         {39, 103}, {40, 99}, {900, 99}};
  for (const auto& [bytecode, line] : lines) EXPECT_EQ(method.line_of(bytecode), line) << bytecode;
  EXPECT_EQ(method.at(102), (SourcePosition{"shop.Cart.total", "shop/Cart.java", 100, 102}));
}

TEST(JavaMethod, HasOneNameInEveryRun) {
  for (const char* holder : {"shop/Cart$$Lambda+0x00007f11", "shop/Cart$$Lambda/0x800000028"}) {
    EXPECT_EQ(Method(holder, "run", "", {}).at(0), (SourcePosition{"shop.Cart$$Lambda.run"}));
  }
}

TEST(ModifiedUtf8, BecomesTheStandardKind) {
  EXPECT_EQ(from_modified_utf8(as_bytes("aé€\xed\xa0\x81\xed\xb0\x80")), "aé€𐐀");
  EXPECT_EQ(from_modified_utf8(as_bytes("\xed\xa0\x81!")), "\ufffd!");
}

TEST(Recent, KeepsWhatIsUsedAndStaysWithinItsBudget) {
  struct Counted {
    std::shared_ptr<int> token;
    static size_t bytes() { return 10; }
  };
  const auto token = std::make_shared<int>();
  Recent<Counted> cache(1000);
  cache.add(0, {token});
  for (uint64_t key = 1; key < 5000; ++key) {
    cache.add(key, {token});
    ASSERT_NE(cache.find(0), nullptr);
    ASSERT_LE(token.use_count(), 205);
  }
}

#if UNSPOOL_X86
// A compiled method has called the stub at its own end, which leads to the interpreter. The kernel
// can't read the page after that stub, since no code has been put there yet.
TEST(HotspotWalker, LeavesTheNewestMethodFromItsLastInstructions) {
  constexpr uint64_t kMap = 0x1000;  // It says that each segment starts a blob.
  constexpr uint64_t kCode = 0x2000;
  constexpr uint64_t kEnd = 0x3000;
  constexpr uint64_t kBlob = kEnd - 256;
  constexpr uint64_t kStub = kEnd - 32;
  constexpr uint64_t kStack = 0x80008;
  constexpr uint64_t kCaller = kCode + 0x800;
  constexpr uint8_t kFrameWords = 4;
  struct Walk final : abi::host_walk {
    bool read(void* out, uint64_t size, uint64_t address) override {
      if (address + size > kEnd) return false;
      std::memcpy(out, &memory.at(address), size);
      return true;
    }
    void on_text(uint64_t /*piece_size*/) override {}
    Bytes memory = Bytes(kEnd);
  };
  const auto walk = std::make_unique<Walk>();
  const abi::hotspot_layout layout{.code_start = kCode,
                                   .segment_maps = {kMap},
                                   .code_heaps = {0, 0x2000, 0x2000},
                                   .code_size = 0x2000,
                                   .nmethod_size = 64,
                                   .segment_bits = 8,
                                   .blob_fields = 32,
                                   .blob_size = 8,
                                   .header_size = 12,
                                   .frame_size = 16};
  walk->memory[kBlob + layout.blob_size + 1] = 1;
  walk->memory[kBlob + layout.header_size] = layout.nmethod_size;
  walk->memory[kBlob + layout.frame_size] = kFrameWords;
  std::ranges::copy(Bytes{0x48, 0xbb}, &walk->memory[kStub]);  // movabs $method, %rbx
  walk->runtime.kind = 1;
  std::memcpy(std::data(walk->runtime.layout), &layout, sizeof layout);

  abi::unwind_state frame{{UINT64_MAX, 1}};
  frame.registers.value[abi::PC_REGISTER] = kStub;
  frame.registers.value[abi::SP_REGISTER] = kStack;
  const auto word = [&](uint64_t address) -> uint64_t {
    if (address == kStack) return kBlob + 128;
    return address == kStack + (uint64_t{8} * kFrameWords) ? kCaller : 0;
  };
  abi::stack_reader reader{word};
  walk->unwinding = {walk.get(), &frame, &reader};
  ASSERT_EQ(abi::hotspot_unwind(walk.get(), &frame, &reader), abi::WALK_GOES_ON);
  EXPECT_EQ(frame.registers.value[abi::PC_REGISTER], kCaller);
}
#endif

// A process may give any layout and hold anything. Sanitizers check that the hook stays in bounds.
TEST(HotspotWalker, SurvivesRandomProcesses) {
  constexpr uint64_t kCode = 0x10000;
  constexpr uint64_t kStack = 0x80000;
  struct Walk final : abi::host_walk {
    bool read(void* out, uint64_t size, uint64_t /*address*/) override {
      std::generate_n(static_cast<uint8_t*>(out), size, [&] { return random() % 2 * random(); });
      return true;
    }
    void on_text(uint64_t /*piece_size*/) override {}
    std::mt19937_64 random{1};  // NOLINT(*-msc*): the test must be repeatable.
  };
  const auto walk = std::make_unique<Walk>();
  const auto word = [&](uint64_t /*address*/ = 0) -> uint64_t {
    const std::array<uint64_t, 4> bases{0, kCode, kStack, walk->random()};
    return bases.at(walk->random() % 4) + (walk->random() % 64 * 8);
  };
  int steps = 0;
  for (int round = 0; round < 20'000; ++round) {
    abi::hotspot_layout layout{};
    walk->read(&layout, sizeof layout, 0);
    layout.code_start = kCode;
    layout.code_size = 512;
    layout.interpreter %= 512;
    layout.interpreter_size %= 128;
    layout.thaw_stubs %= 512;
    layout.thaw_size %= 64;
    walk->runtime.kind = 1;
    std::memcpy(std::data(walk->runtime.layout), &layout, sizeof layout);
    abi::unwind_state frame{{walk->random(), walk->random() % 2}};
    std::ranges::generate(frame.registers.value, word);
    frame.registers.value[abi::PC_REGISTER] = kCode + (walk->random() % 512);
    frame.registers.value[abi::SP_REGISTER] = kStack + (walk->random() % 4 * 8);
    abi::stack_reader reader{word};
    walk->unwinding = {walk.get(), &frame, &reader};
    walk->frame_count = 0;
    if (abi::hotspot_unwind(walk.get(), &frame, &reader) != abi::WALK_GOES_ON) continue;
    ++steps;
    EXPECT_EQ(walk->frame_count, 1);
  }
  EXPECT_GT(steps, 100);
}

}  // namespace
}  // namespace unspool::runtimes::hotspot
