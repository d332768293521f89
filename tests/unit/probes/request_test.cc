#include "probes/syntax/request.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "probes/sites/function_names.h"
#include "probes/syntax/suggest.h"

namespace unspool::probes {
namespace {

using testing::HasSubstr;

std::string mistake_in(const std::string& text) {
  try {
    NamePattern(parse_request(text).probe);
  } catch (const Error& error) {
    return std::string(error.what()) + "\n" + error.remedy();
  }
  return "no mistake";
}

std::string parts_of(const std::string& text) {
  const Probe probe = parse_request(text).probe;
  return fmt::format("{}|{}|{}|{}|{}{}", probe.object, probe.group, probe.name, probe.offset,
                     probe.line, probe.is_regex ? "|regex" : "");
}

TEST(Probe, SplitsIntoItsParts) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"uprobe:malloc", "||malloc|0|0"},
      {"uprobe:libc:malloc+0x10", "libc||malloc|16|0"},
      {"uprobe:/bin/sh:main{arg0}", "/bin/sh||main|0|0"},
      {"uprobe:/bin/sh:/^a{2}:b\\// if arg0", "/bin/sh||^a{2}:b\\/|0|0|regex"},
      {"uprobe:/^read$/", "||^read$|0|0|regex"},
      {"uprobe:./app:shop::Cart::total<int, long> { ret }",
       "./app||shop::Cart::total<int, long>|0|0"},
      {"uprobe:libstdc++:operator new", "libstdc++||operator new|0|0"},
      {"uprobe:Money::operator+", "||Money::operator+|0|0"},
      {"uprobe:name[abi:cxx11]", "||name[abi:cxx11]|0|0"},
      {"uprobe:app::main::{closure#0} {}", "||app::main::{closure#0}|0|0"},
      {"uprobe:app::main::{{closure}}", "||app::main::{{closure}}|0|0"},
      {"uprobe:./app:net/http.(*Server).Serve", "./app||net/http.(*Server).Serve|0|0"},
      {"uprobe:orders.c:13", "||orders.c|0|13"},
      {"uprobe:./app:/src/orders.c:13", "./app||/src/orders.c|0|13"},
      {"usdt:python:gc__start", "|python|gc__start|0|0"},
      {"usdt:libc:libc:*", "libc|libc|*|0|0"},
      {" tracepoint:sched:sched_switch\r\n", "|sched|sched_switch|0|0"},
      {"kprobe:verify if(arg0)", "||verify|0|0"},
  };
  for (const auto& [text, parts] : cases) EXPECT_EQ(parts_of(text), parts) << text;
}

TEST(Request, PointsAtTheMistake) {
  EXPECT_THAT(mistake_in("uprobe:zoë { a b }"), HasSubstr("expected ',' or '}'\n"
                                                          "  uprobe:zoë { a b }\n"
                                                          "                 ^\n"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"uprob:f", "did you mean uprobe"},
      {"malloc", "begins with its kind"},
      {"uprobe:", "a name is missing"},
      {"tracepoint:sched_switch", "write tracepoint:GROUP:NAME"},
      {"kprobe:a:b", "too many parts"},
      {"kprobe:f+4", "only a uprobe takes an offset"},
      {"uretprobe:a.c:4", "a line does not return"},
      {"uprobe:/(/", "bad regex"},
      {"uprobe:f { a, a/x }", "already listed"},
      {"uprobe:f { a/q }", "no such format"},
      {"uprobe:f { a/s32 }", "no such format"},
      {"uprobe:f { a[-1] }", "expected an index"},
      {"uprobe:f { a", "expected ',' or '}'"},
      {"uprobe:f {} when a", "expected 'if'"},
      {"uprobe:f if a = 1", "write '=='"},
      {"uprobe:f if a == \"b", "no closing quote"},
      {"uprobe:f if (a", "expected ')'"},
      {"uprobe:f if a > 18446744073709551616", "more than 64 bits"},
      {"uprobe:f if duration > 5parsecs", "a time such as"},
      {"uprobe:f if " + std::string(40, '(') + "a", "nests at most"},
      {"uprobe:f { a.b.c.d.e.f.g.h.i.j.k.l.m.n }", "at most 12"},
      {"uprobe:" + std::string(5000, 'f'), "at most 4096"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(mistake_in(text), HasSubstr(message)) << text;
  EXPECT_THROW(parse_probe("uprobe:f { a }"), Error);
}

TEST(Request, KeysFieldsAsTypedLessTheFormat) {
  const auto fields = parse_request("uprobe:f { a.b[0x10]->c/x32, *p, }").fields.value();
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(fields[0].key, "a.b[0x10]->c");
  EXPECT_EQ(fields[0].steps.at(1).index, 16);
  EXPECT_EQ(fields[0].format, Format::hex);
  EXPECT_EQ(fields[0].format_bits, 32);
  EXPECT_EQ(fields[1].key, "*p");
}

TEST(Request, AnyTextIsParsedOrRefused) {
  const std::vector<std::string> tokens{"uprobe:", "usdt:", ":",  "::",   "{",  "}",  " if ", "a",
                                        ".",       "[",     "]",  "/",    "x",  ",",  "(",    ")",
                                        "!",       "&&",    "||", "==",   "\"", "\\", "1",    "0x",
                                        "-",       "+",     " ",  "\xff", "*",  "5ms"};
  EXPECT_TRUE(rc::check([&] {
    std::string text = "uprobe:";
    for (const auto& token :
         *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(tokens)))
      text += token;
    const std::string message = mistake_in(text);
    RC_ASSERT(message == "no mistake" || message.find('^') != std::string::npos);
  }));
}

TEST(FunctionMatcher, MatchesAsADebuggerDoes) {
  using Fit = FunctionMatcher::Fit;
  const auto fit = [](const std::string& name, std::string_view symbol) {
    return FunctionMatcher(parse_probe("uprobe:" + name)).fit(symbol);
  };
  constexpr std::string_view kTotal =
      "_ZNK4shop4Cart5totalIdEET_l";  // shop::Cart::total<double>(long) const
  for (const char* name : {"shop::Cart::total", "shop::Cart::total<double>",
                           "shop::Cart::total(long)", "shop::*", "/Cart::t/", "_ZNK4shop*"}) {
    EXPECT_EQ(fit(name, kTotal), Fit::full) << name;
  }
  EXPECT_EQ(fit("total", kTotal), Fit::unqualified);
  for (const char* name :
       {"art::total", "shop::Cart::total<int>", "shop::Cart::total(int)", "*4Cart*"})
    EXPECT_EQ(fit(name, kTotal), Fit::none) << name;
  EXPECT_EQ(fit("operator new", "_Znwm"), Fit::full);
  EXPECT_EQ(fit("operator new", "_Znam"), Fit::none);
  EXPECT_EQ(fit("operator new[]", "_Znam"), Fit::full);
  EXPECT_EQ(fit("f", "f.isra.0"), Fit::full);
  EXPECT_EQ(fit("f", "f2"), Fit::none);
  EXPECT_EQ(fit("main.(*T).Run", "main.(*BigT).Run"), Fit::none);
  EXPECT_EQ(fit("main.(*T).*", "main.(*T).Run"), Fit::full);
  EXPECT_EQ(fit("main.Max", "main.Max[go.shape.int]"), Fit::full);
  EXPECT_EQ(fit("app::parse", "_ZN3app5parse17h0123456789abcdefE"), Fit::full);
}

TEST(Suggestions, OffersMisspellingsFirst) {
  Suggestions near("sumbit");
  for (const char* name : {"main", "do_sumbit_all", "submit", "sum"}) near.consider(name);
  EXPECT_EQ(near.text_or(""), "did you mean submit or do_sumbit_all?");
}

}  // namespace
}  // namespace unspool::probes
