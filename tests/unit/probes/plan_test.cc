#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "probes/plans/value_text.h"
#include "probes/plans_fixture.h"
#include "probes/sites/usdt_arguments.h"
#include "probes/types/tracepoint_format.h"

namespace unspool::probes {
namespace {

using testing::HasSubstr;

TEST_F(Plans, ReadEachKindOfValue) {
  EXPECT_EQ(run("{ node.id, node.side, node.low, node.signed_bits, node.price, node.name, "
                "node.code, node.sizes[1] }"),
            R"(1 "SELL" 5 -9 -2.5 "Zoë" "x" -2)");
  EXPECT_EQ(run("{ number, arg2/x, size, arg3/d, text[1], ret, pid, comm }"),
            R"(-2 "0xfffffffe" 18446744073709551615 -1 111 -2 77 "shop")");
  EXPECT_EQ(run("{ node.next.side, node.next.price, node.next.code, size/u8 }"),
            R"(7 "nan" "abcd" 255)");
}

TEST_F(Plans, MarkWhatCannotBeRead) {
  EXPECT_EQ(run("{ node.next.name, node.next.next.id, node.next.next.next.name, node.next.id }"),
            "null null null 2");
}

TEST_F(Plans, ShowWholeStructuresWithTheirStrings) {
  first_.next = nullptr;
  EXPECT_EQ(
      run("{ *node }"),
      R"({"id":1,"side":"SELL","low":5,"signed_bits":-9,"price":-2.5,"name":"Zoë","next":"0x0","code":"x","sizes":[1,-2,3]})");
}

TEST_F(Plans, KeepArgumentsAsTheyWereOnEntry) {
  EXPECT_EQ(run("{ ret, node.id, text }", [&] { first_.id = 9; }), R"(-2 1 "north")");
}

TEST_F(Plans, SayWhenAStringIsCut) {
  options_.text_limit = 5;
  EXPECT_EQ(run("{ text }"), R"("north")");
  options_.text_limit = 4;
  EXPECT_EQ(run("{ text } if text == \"north\""), R"("nort"(cut))");
  EXPECT_FALSE(holds("text == \"nort\""));
}

TEST_F(Plans, ReadAStringAgainOnceTheCallHasBroughtItIn) {
  const auto page = static_cast<size_t>(getpagesize());
  char* memory = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  entry_[kSi] = address_of(std::memcpy(memory + page - 4, "end", 4));
  const auto bring_in = [&] { mprotect(memory, page, PROT_READ); };
  mprotect(memory, 2 * page, PROT_NONE);
  EXPECT_EQ(run("{ text, ret }", bring_in), "null -2");
  mprotect(memory, 2 * page, PROT_NONE);
  options_.rereads_text = true;
  EXPECT_EQ(run("{ text, ret } if text == 'end'", bring_in), R"("end" -2)");
  munmap(memory, 2 * page);
}

TEST_F(Plans, CompareByValueWhateverTheTypes) {
  for (const char* condition : {"number == -2",
                                "number < size",
                                "size > -1",
                                "0 > number",
                                "node.side == SELL",
                                "ret == -ENOENT",
                                "duration > 5ms",
                                "duration < 0.0061s",
                                "node.price < -2.4",
                                "node.price > -3",
                                "node.low & 4",
                                "text == \"north\"",
                                "text != \"nor\"",
                                "comm == 'shop'",
                                "node.next.code == 'abcd'",
                                "node.next",
                                "!node.next.next",
                                "node.next.name == null",
                                "ret == number",
                                "!(node.next.next.id == 0)"}) {
    EXPECT_TRUE(holds(condition)) << condition;
  }
  for (const char* condition :
       {"size == -1", "node.low & 2", "text == \"northern\"", "node.next.next.id == 0",
        "node.next.next.id != 0", "node.next.name != \"a\"", "node.next.price > 0",
        "node.next.price <= 0"}) {
    EXPECT_FALSE(holds(condition)) << condition;
  }
}

// A condition, and what C++ makes of it.
std::pair<std::string, bool> random_condition(int depth) {
  const int choice = *rc::gen::resize(100, rc::gen::inRange(0, depth == 0 ? 1 : 4));
  if (choice == 0) {
    return *rc::gen::element<std::pair<std::string, bool>>(
        {"number < 0", true}, std::pair("number > 0", false), std::pair("ret < 0", true),
        std::pair("ret > 0", false));
  }
  const auto [left, first] = random_condition(depth - 1);
  if (choice == 1) return {"!(" + left + ")", !first};
  const auto [right, second] = random_condition(depth - 1);
  return {"(" + left + (choice == 2 ? " && " : " || ") + right + ")",
          choice == 2 ? first && second : first || second};
}

TEST_F(Plans, DecideAnyMixOfEntryAndReturn) {
  EXPECT_TRUE(rc::check([&] {
    const auto [condition, expected] = random_condition(4);
    RC_ASSERT(holds(condition) == expected);
  }));
  EXPECT_TRUE(holds("number > 0 && ret > 0 || ret < 0"));
}

TEST_F(Plans, RejectOnEntryWhatNoReturnCanSave) {
  bool entered = false;
  run("{} if ret < 0 && number > 0", [&] { entered = true; });
  EXPECT_FALSE(entered);
}

TEST_F(Plans, KeepOnlyFailures) {
  options_.errors_only = true;
  EXPECT_EQ(run("{ ret }"), "-2");
  exit_[kAx] = 0;
  EXPECT_EQ(run("{ ret }"), std::nullopt);
  signature_.result->type = void_pointer_type();
  EXPECT_EQ(run("{ ret }"), R"("0x0")");
  exit_[kAx] = 0xffff888000000000;
  EXPECT_EQ(run("{ ret }"), std::nullopt);
  signature_.result->type = untyped_word();
  exit_[kAx] = UINT32_MAX;
  EXPECT_EQ(run("{ ret/d32 }"), "-1");
}

TEST_F(Plans, NameWhatExists) {
  EXPECT_THAT(mistake("{ node.nmae }"), HasSubstr("did you mean name?"));
  EXPECT_THAT(mistake("{ zzz }"), HasSubstr("node, text, number, size"));
  EXPECT_THAT(mistake("if node.side == HOLD"), HasSubstr("BUY, SELL"));
  EXPECT_THAT(mistake("{ node.sizes[3] }"), HasSubstr("only 3 elements"));
  EXPECT_THAT(mistake("{ number.a }"), HasSubstr("has no members"));
  EXPECT_THAT(mistake("{ number/s }"), HasSubstr("can't be read as a string"));
  EXPECT_THAT(mistake("if number == -size"), HasSubstr("only a constant can be negated"));
  EXPECT_THAT(mistake("if -size == number"), HasSubstr("only a constant can be negated"));
  EXPECT_THAT(mistake("if number == 'a'"), HasSubstr("can't be compared with a string"));
  options_.text_limit = kMaxTextLimit;
  EXPECT_THROW(plan("{ text, node.name, node.next.name }"), Error);
}

TEST(Quoting, LeavesNothingThatDrivesATerminal) {
  std::string text;
  std::string json;
  append_quoted(text, "a\"\n\x1b[2J\xc2\x9b\xff\xe2\x82 é", Notation::text);
  append_quoted(json, "a\"\n\x1b[2J\xc2\x9b\xff é", Notation::json);
  EXPECT_EQ(text, R"("a\"\n\x1b[2J\u009b\xff\xe2\x82 é")");
  EXPECT_EQ(json, R"("a\"\n\u001b[2J\u009b\ufffd é")");
}

std::optional<std::string> all_arguments(const std::string& probe, const Signature& signature,
                                         const RegisterFile& registers) {
  return run_plan(make_plan(parse_request(probe), signature, {}), registers);
}

TEST(Usdt, ReadsEachFormOfOperand) {
  const std::array<int64_t, 3> words{10, -11, 12};
  RegisterFile x86{};
  x86[kDi] = 0x1ffffffff;
  x86[kR9] = address_of(&words[1]);
  x86[kAx] = 1;
  EXPECT_EQ(
      all_arguments(
          "usdt:a:b",
          usdt_signature(
              "-4@%edi 1@%dil -8@$-5 -8@(%r9) 8@-8(%r9) 8@(%r9,%rax,8) 8@total(%rip) 8f@%xmm0",
              Architecture::x86_64),
          x86),
      "-1 255 -5 -11 10 12 null null");
  RegisterFile arm64{};
  arm64[3] = 8;
  arm64[31] = address_of(words.data());
  EXPECT_EQ(
      all_arguments(
          "usdt:a:b",
          usdt_signature("-4@x3 -8@[sp, 8] 8@[sp] -4@-7 -8@[sp, x3]", Architecture::arm64), arm64),
      "8 -11 10 -7 -11");
}

TEST(Usdt, ReadsOperandsThatNameVariables) {
  const std::array<int32_t, 4> table{10, 11, 12, 13};
  thread_local const int32_t kOwn = 14;
  const auto in_thread = address_of(&kOwn) - address_of(__builtin_thread_pointer());
  const SymbolAddress symbols = [&](std::string_view name) -> std::optional<PlanSteps> {
    if (name == "own") return step(PLAN_THREAD_POINTER) + step(PLAN_ADD, {.number = in_thread});
    if (name != "table") return std::nullopt;
    return step(PLAN_REGISTER, {.a = PLAN_CONTEXT}) + step(PLAN_ADD);
  };
  RegisterFile registers{};
  registers[PLAN_CONTEXT] = address_of(table.data());
  const auto read = [&](std::string_view note, Architecture architecture) {
    return all_arguments("usdt:a:b", usdt_signature(note, architecture, symbols), registers);
  };
  registers[kAx] = 3;
  registers[kBx] = 0x1234;
  registers[kCx] = address_of(__builtin_thread_pointer());
  registers[kDx] = in_thread;
  EXPECT_EQ(read("-4@table(%rip) -4@4+table(%rip) -4@table+8(%rip) -4@table+12 -4@table(,%rax,4) "
                 "-4@table-4(,%rax,4) 1@%bh -4@other(%rip)",
                 Architecture::x86_64),
            "10 11 12 13 13 12 18 null");
  EXPECT_EQ(read("-4@%fs:own@tpoff -4@own@tpoff(%rcx) -4@%fs:(%rdx)", Architecture::x86_64),
            "14 14 14");
  registers[0] = address_of(&table[2]);
  registers[1] = UINT32_MAX;
  registers[2] = 1;
  EXPECT_EQ(read("-4@[x5, #:lo12:table+4] -4@[x0, w1, sxtw 2] -4@[x0, x2, lsl 2] -4@[x0, #-8]",
                 Architecture::arm64),
            "11 11 13 10");
}

TEST(TracepointFormat, LocatesFixedAndDynamicFields) {
  const auto format = TracepointFormat::parse(
      "name: example\nID: 312\nformat:\n"
      "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
      "\tfield:char comm[4];\toffset:8;\tsize:4;\tsigned:0;\n"
      "\tfield:__data_loc char[] path;\toffset:12;\tsize:4;\tsigned:0;\n"
      "\tfield:short pair[2];\toffset:16;\tsize:4;\tsigned:1;\n"
      "\tfield:unheard_of_t code;\toffset:20;\tsize:2;\tsigned:1;\n\nprint fmt: \"\"\n");
  EXPECT_EQ(format.id, 312);
  const std::string record("........init\x18\0\3\0\1\0\xff\xff\xfe\xff../a", 26);
  RegisterFile registers{};
  registers[PLAN_CONTEXT] = address_of(record.c_str());
  KernelTypes types;
  EXPECT_EQ(all_arguments("tracepoint:a:b", format.signature(types), registers),
            R"("init" "/a" [1,-1] -2)");
}

}  // namespace
}  // namespace unspool::probes
