// The tables of V8, Ruby and LuaJIT come from other users' processes, so any bytes must be safe.
#include <gtest/gtest.h>
#include <unistd.h>

#include <random>

#include "runtimes/luajit/function.h"
#include "runtimes/ruby/function.h"
#include "runtimes/v8/positions.h"
#include "runtimes/v8/wasm_names.h"

namespace unspool::runtimes {
namespace {

using namespace std::string_view_literals;

Memory own_memory() { return {process::live_system(), static_cast<process::Pid>(getpid())}; }

// Small numbers are the likeliest to be taken for counts and offsets.
Bytes garbage(std::mt19937& random) {
  Bytes bytes(random() % 300);
  for (uint8_t& byte : bytes)
    byte = static_cast<uint8_t>(random() % 3 == 0 ? random() : random() % 4);
  return bytes;
}

TEST(V8Positions, HaveTheirFlagsWhereTheVersionPutsThem) {
  // The entry is at character 9, and bytecode 4 is at character 6 of the first inlined call.
  for (const bool has_breakable : {false, true}) {
    const Bytes table{1,    40,  static_cast<uint8_t>(has_breakable ? 23 : 11), 0xf4, 0xff, 0xff,
                      0xff, 0x0f};
    const std::vector<v8::Position> positions = v8::read_positions(table, has_breakable);
    ASSERT_EQ(positions.size(), 2);
    EXPECT_EQ(
        std::tuple(positions[0].offset, positions[0].place.character, positions[0].place.inlining),
        std::tuple(-1, 9, -1));
    EXPECT_EQ(
        std::tuple(positions[1].offset, positions[1].place.character, positions[1].place.inlining),
        std::tuple(4, 6, 0));
  }
}

TEST(V8Lines, EndOnceEvenBetweenTwoPieces) {
  v8::LineFinder lines;
  lines.add(as_bytes("a\r"), 1);
  lines.add(as_bytes("\nb\r\r"), 1);
  lines.add(as_bytes("\x28\x20\x0a\x01"), 2);
  EXPECT_EQ(lines.take(), (std::vector<uint32_t>{3, 5, 6, 7}));
}

TEST(WasmNames, AreFoundPastOtherSections) {
  const auto module =
      "\0asm\1\0\0\0"
      "\0\5\4note"
      "\12\2\0\0"
      "\0\20\4name"
      "\0\1\0"
      "\1\6\1\7\3run"sv;
  const auto names =
      v8::read_wasm_names(own_memory(), reinterpret_cast<uint64_t>(module.data()), module.size());
  ASSERT_EQ(names.size(), 1);
  EXPECT_EQ(names.at(7), "run");
}

TEST(RubyNames, HaveTheirClassOnlyInAMethod) {
  const auto name_of = [](const char* label, const char* owner) {
    return ruby::make_function({.name = label, .owner = owner}, 12)->functions_at(0).at(0).function;
  };
  EXPECT_EQ(name_of("block (2 levels) in total", "Shop::Cart"),
            "block (2 levels) in Shop::Cart#total");
  EXPECT_EQ(name_of("<=>", "Cart"), "Cart#<=>");
  EXPECT_EQ(name_of(">", "Cart"), "Cart#>");
  EXPECT_EQ(name_of("block in <class:Cart>", "Cart"), "block in <class:Cart>");
  EXPECT_EQ(name_of("total", "#<Class:0x0001>"), "total");
}

TEST(RuntimeTables, MayHoldAnything) {
  std::mt19937 random(1);  // NOLINT(cert-msc*): a failure must be repeatable.
  for (int round = 0; round < 5000; ++round) {
    const Bytes table = garbage(random);
    EXPECT_TRUE(std::ranges::is_sorted(v8::read_positions(table, round % 2 == 0), {},
                                       &v8::Position::offset));
    EXPECT_LE(v8::read_baseline_steps(table, garbage(random), garbage(random)).size(),
              table.size() + 1);
    EXPECT_LE(
        v8::read_wasm_names(own_memory(), reinterpret_cast<uint64_t>(table.data()), table.size())
            .size(),
        table.size());

    const uint64_t position = random() % 700;
    const Description description{"name", "@file", table, (random() % 200) << (round % 2 * 32)};
    EXPECT_EQ(ruby::make_function(description, 12)->functions_at(position).size(), 1);
    const auto lua = std::make_shared<luajit::Function>(description);
    EXPECT_EQ(
        lua->as_called_by(*lua, position % 100, own_memory())->functions_at(position).at(0).file,
        "file");
  }
}

}  // namespace
}  // namespace unspool::runtimes
