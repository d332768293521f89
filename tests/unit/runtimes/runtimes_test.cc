#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/file.h"
#include "runtimes/function_table.h"
#include "runtimes/jit/jit_dump.h"
#include "runtimes/jit/names.h"
#include "runtimes/jit/perf_map.h"
#include "runtimes/weave.h"

namespace unspool::runtimes {
namespace {

TEST(JitNames, AreReducedToTheFunction) {
  const std::vector<std::pair<std::string_view, SourcePosition>> cases{
      {"JS:*leaf /srv/my app.js:12:14", {"leaf", "/srv/my app.js", 12}},
      {"JS:~get total node:internal/x:7:3", {"get total", "node:internal/x", 7}},
      {"JS:+' file:///a.mjs:1:1", {"(anonymous)", "file:///a.mjs", 1}},
      {"LazyCompile:*old old.js:3", {"old", "old.js", 3}},
      {"py::Cart.total:/srv/shop.py", {"Cart.total", "/srv/shop.py"}},
      {"java.lang.String shop.Cart$Item.name(int, long[])", {"shop.Cart$Item.name"}},
      {"Lshop/Cart;::total", {"shop.Cart.total"}},
      {"Lshop/Cart;total(Z)I", {"shop.Cart.total"}},
      {"instance class [Core]System.String [shop] Shop.Cart::Name(bool)[OptimizedTier1]",
       {"Shop.Cart.Name"}},
      {"Interpreter", {"Interpreter"}},
      {"StubRoutines (1)", {"StubRoutines (1)"}},
      {"RegExp:a(b.c)", {"RegExp:a(b.c)"}},
  };
  for (const auto& [label, place] : cases) EXPECT_EQ(jit::tidy_name(label), place) << label;
}

class GrowingFile : public testing::Test {
 protected:
  void append(std::string_view bytes) {
    write_all(file.get(), bytes, "the file");
    size += bytes.size();
  }

  std::string label_at(uint64_t address, uint64_t time) const {
    const auto function = map.find(address, time);
    return function != nullptr ? function->label : "";
  }

  UniqueFd file{memfd_create("test", MFD_CLOEXEC)};
  uint64_t size = 0;
  jit::CodeMap map;
};

using PerfMap = GrowingFile;

TEST_F(PerfMap, ReadsTheSameHoweverItIsWritten) {
  jit::PerfMapReader reader;
  for (const char byte : std::string_view("\xef\xbb\xbf"
                                          "100 10 one \r\n\r\nnot a line\n0x110\t0x10  two\n"
                                          "ffffffffffffffff 10 wraps\n120 10\n130 10 unfinished")) {
    append({&byte, 1});
    reader.read(file.get(), size, 1, map);
  }
  EXPECT_EQ(label_at(0xff, 1), "");
  EXPECT_EQ(label_at(0x10f, 1), "one");
  EXPECT_EQ(label_at(0x110, 1), "two");
  EXPECT_EQ(label_at(0x120, 1), "");
  EXPECT_EQ(label_at(0x130, 1), "");
}

TEST_F(PerfMap, GivesAReusedAddressNoNameForEarlierTimes) {
  jit::PerfMapReader reader;
  append("100 20 old\n");
  reader.read(file.get(), size, 10, map);
  EXPECT_EQ(label_at(0x110, 0), "old");
  append("110 20 new\n");
  reader.read(file.get(), size, 20, map);
  EXPECT_EQ(label_at(0x110, 19), "");
  EXPECT_EQ(label_at(0x110, 20), "new");
  EXPECT_EQ(label_at(0x100, 20), "");
}

TEST_F(PerfMap, IsReadAgainWhenRewritten) {
  jit::PerfMapReader reader;
  append("100 10 kept\n");
  reader.read(file.get(), size, 10, map);
  size = lseek(file.get(), 0, SEEK_SET);
  append("200 10 added before\n100 10 kept\n");
  reader.read(file.get(), size, 20, map);
  EXPECT_EQ(label_at(0x200, 0), "added before");
  EXPECT_EQ(label_at(0x100, 0), "kept");
}

using JitDump = GrowingFile;

std::string words(std::initializer_list<uint64_t> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(uint64_t)};
}

std::string record(uint64_t kind, uint64_t time, const std::string& body) {
  return words({kind | ((16 + body.size()) << 32), time}) + body;
}

TEST_F(JitDump, FollowsCodeThatMovesInOrderOfTime) {
  jit::JitDumpReader reader;
  append(words({0x14a695444, 40, 0, 0, 0}));
  append(record(0, 10, words({0, 0, 0x100, 16, 1}) + std::string("moving\0", 7)));
  const std::string move = record(1, 20, words({0, 0, 0x100, 0x200, 16, 1}));
  append(move.substr(0, 30));
  reader.read(file.get(), size, 99, 25, map);
  append(move.substr(30));
  reader.read(file.get(), size, 99, 15, map);
  EXPECT_EQ(label_at(0x100, 15), "moving");
  EXPECT_EQ(reader.next_time(), 20);
  reader.read(file.get(), size, 99, 25, map);
  EXPECT_EQ(label_at(0x100, 25), "");
  EXPECT_EQ(label_at(0x200, 25), "moving");
}

// Each function is 200 bytes long, and its lines are numbered from 1.
class JitDumpLines : public GrowingFile {
 protected:
  void start(uint64_t padding) { append(words({0x14a695444, 40, padding, 0, 0})); }

  void add(uint64_t address, std::initializer_list<uint64_t> offsets) {
    std::string table = words({address, offsets.size()});
    for (uint64_t line = 0; const uint64_t offset : offsets) {
      table += words({address + offset, ++line}) + std::string("a.js\0", 5);
    }
    append(record(2, 1, table) + record(0, 1, words({0, 0, address, 200, 1}) + std::string(1, 0)));
    reader.read(file.get(), size, 99, 99, map);
  }

  uint32_t line_at(uint64_t address) const {
    return map.find(address, 99)->functions_at(address).at(0).line;
  }

  jit::JitDumpReader reader;
};

TEST_F(JitDumpLines, OfV8AreMovedBackByAnElfHeader) {
  start(0xdeadbeef);
  add(0x1000, {64 + 20, 64 + 50});
  EXPECT_EQ(line_at(0x1000 + 49), 1);
  EXPECT_EQ(line_at(0x1000 + 50), 2);
}

TEST_F(JitDumpLines, OfLlvmAreToo) {
  start(0);
  add(0x1000, {64, 64 + 50});
  add(0x2000, {64 + 20, 64 + 50});
  EXPECT_EQ(line_at(0x1000 + 50), 2);
  EXPECT_EQ(line_at(0x2000 + 50), 2);
}

TEST_F(JitDumpLines, ThatFollowTheSpecificationStay) {
  start(0);
  add(0x1000, {0, 50});
  add(0x2000, {64, 100});
  EXPECT_EQ(line_at(0x1000 + 50), 2);
  EXPECT_EQ(line_at(0x2000 + 99), 1);
}

// Native frames are 16 bytes each from address 16, and are written as the first letter of their
// role; interpreted ones as their index.
std::string woven(std::string_view natives, const std::vector<uint32_t>& anchors,
                  abi::runtime_outcome outcome = abi::RUNTIME_COMPLETE) {
  std::vector<RoleAndEnd> roles;
  for (const char role : natives) {
    const auto end = static_cast<uint32_t>(16 * (roles.size() + 2));
    roles.push_back({static_cast<Role>(std::string_view("uhrld").find(role)), end});
  }
  FrameList walk{.outcome = outcome};
  for (const uint32_t anchor : anchors) walk.frames.push_back({.anchor = anchor});
  std::string text;
  for (const auto [is_interpreted, index, runner] : weave(walk, 16, roles, false)) {
    text += is_interpreted ? static_cast<char>('0' + index) : natives[index];
  }
  return text;
}

uint32_t in_frame(uint32_t index) { return (16 * (index + 1)) | abi::ANCHOR_ADDRESS; }
constexpr uint32_t kSame = abi::ANCHOR_AS_CALLER;
constexpr uint32_t kNext = abi::ANCHOR_NEXT_LOOP;

TEST(Weave, PlacesFramesByAddress) {
  EXPECT_EQ(woven("udlrdlu", {kSame, in_frame(2), in_frame(5)}), "u01r2u");
  EXPECT_EQ(woven("hru", {in_frame(0), in_frame(1)}), "h01u");
}

TEST(Weave, CountsPastALoopThatHasNoFrameYet) {
  EXPECT_EQ(woven("lulu", {kNext, kNext}), "0u1u");
  EXPECT_EQ(woven("lululu", {kNext, kNext}), "u0u1u");
}

TEST(Weave, LeavesOutAFrameWhoseLoopHasYetToBegin) {
  EXPECT_EQ(woven("ulu", {kNext, kSame, kNext}), "u12u");
}

TEST(Weave, KeepsEveryFrameIfLoopsAreMissing) {
  EXPECT_EQ(woven("lu", {kSame, kNext, kNext, kNext}), "0123u");
}

TEST(Weave, LeavesOutWhatItCannotPlace) {
  EXPECT_EQ(woven("udl", {in_frame(0), in_frame(7)}), "udl");
  constexpr uint32_t kExactly = abi::ANCHOR_FRAME_POINTER;
  EXPECT_EQ(woven("ru", {(in_frame(0) + 8) | kExactly, in_frame(0) | kExactly}), "1u");
  EXPECT_EQ(woven("ludl", {in_frame(0), kSame}, abi::RUNTIME_TORN), "0udl");
}

TEST(Weave, SortsTheChainsOfSubinterpreters) {
  constexpr uint32_t kEnd = abi::ANCHOR_END_OF_CHAIN;
  EXPECT_EQ(woven("lulul", {in_frame(2), kEnd, in_frame(0), in_frame(4), kEnd}), "2u0u3");
  EXPECT_EQ(woven("lul", {kNext, kEnd, kNext, kEnd}), "0u2");
}

TEST(Weave, ShowsTheLoopOfAChainThatIsMissing) {
  constexpr uint32_t kEnd = abi::ANCHOR_END_OF_CHAIN;
  EXPECT_EQ(woven("lul", {in_frame(2), kEnd}), "lu0");
  EXPECT_EQ(woven("llul", {kNext, kEnd}), "llu0");
  // The first chain is another thread's.
  EXPECT_EQ(woven("ul", {kNext, kEnd, kNext, kEnd}), "u2");
}

TEST(Weave, EndsWhereATooDeepWalkDoes) {
  EXPECT_EQ(woven("ulul", {kSame, kSame}, abi::RUNTIME_TOO_DEEP), "u01");
}

TEST(Descriptions, AreDecodedAndNeverHaveGaps) {
  const auto piece = [](uint16_t index, abi::text_part part, uint16_t width) {
    return abi::text_record{
        .function = 1, .index = index, .part = static_cast<uint16_t>(part), .width = width};
  };
  DescriptionReader reader;
  reader.add(piece(0, abi::TEXT_NAME, 1), as_bytes("\xf6"));
  reader.add(piece(1, abi::TEXT_NAME, 2), as_bytes("\x3d\xd8\x01\xde\x3d\xd8"));
  EXPECT_FALSE(DescriptionReader(reader).add(piece(3, abi::TEXT_END, 1), {}));
  EXPECT_EQ(reader.add(piece(2, abi::TEXT_END, 1), {}).value_or(Description()).name, "ö😁\ufffd");
}

class OneLineEach final : public Code {
 public:
  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    return {{"known", "known.py", 1, static_cast<uint32_t>(position)}};
  }
};

TEST(Functions, OutliveOneFreshStart) {
  FunctionTable table(1);
  table.add(7, std::make_shared<OneLineEach>(), 100 << 20);
  EXPECT_TRUE(table.is_full());
  table.start_afresh(2);
  EXPECT_FALSE(table.is_full());
  EXPECT_EQ(table.get(7)->functions_at(0).at(0).function, "known");
  table.start_afresh(3);
  EXPECT_TRUE(table.get(7)->functions_at(0).empty());
}

TEST(Functions, AreNamedByADescriptionThatComesAfterTheSample) {
  FunctionTable table(1);
  const CodePtr early = table.get(7)->shared_from_this();
  const CodePtr never_described = table.get(9)->shared_from_this();
  table.add(7, std::make_shared<OneLineEach>(), 10);
  EXPECT_EQ(early->functions_at(12).at(0), (SourcePosition{"known", "known.py", 1, 12}));
  EXPECT_TRUE(never_described->functions_at(12).empty());
}

}  // namespace
}  // namespace unspool::runtimes
