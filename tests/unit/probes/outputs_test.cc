// Fields that are read as a call returns, what system calls' values mean, and a summary's keys.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "bpf/probe_abi.h"
#include "probes/plans_fixture.h"
#include "probes/types/system_call_meanings.h"

namespace unspool::probes {
namespace {

using testing::HasSubstr;

TEST_F(Plans, FollowTheEntrysPointersAtTheReturn) {
  exit_[kDi] = 0;
  EXPECT_EQ(run("{ node.id, node.id@ret, number@ret } if node.id@ret == 9", [&] { first_.id = 9; }),
            "1 9 -2");
}

TEST_F(Plans, CutABufferToAnotherField) {
  exit_[kAx] = 3;
  EXPECT_EQ(run("{ text[:ret], text[:node.id], node.code[:ret], text[:number] }"),
            R"("nor" "n" "x\u0000y" null)");
  EXPECT_EQ(run("{ text[:2], text[:9], node.sizes[:2] }"), R"("no" "north" "\u0001\u0000")");
  EXPECT_TRUE(holds("text[:ret] == 'nor' && text[:ret] ~ '*r'"));
  EXPECT_THAT(mistake("{ text[:text] }"), HasSubstr("not a length"));
}

TEST_F(Plans, FollowAGoroutinesStackAsItMoves) {
  Node moved = first_;
  moved.id = 5;
  std::array<uint64_t, 2> stack{address_of(&first_), address_of(&first_ + 1)};
  entry_[kR14] = exit_[kR14] = address_of(stack.data());
  options_.goroutine_register = kR14;
  const auto grow = [&] { stack = {address_of(&moved) - 64, address_of(&moved + 1)}; };
  EXPECT_EQ(run("{ node.id@ret, text@ret }", grow), R"(5 "north")");
}

TEST_F(Plans, GiveEachStringInASliceItsOwnLength) {
  const Type string{.kind = Type::Kind::record,
                    .size = 16,
                    .sequence = Type::Sequence{void_pointer_type(), 0, 8, true}};
  const Type pointer{.kind = Type::Kind::pointer, .size = 8, .pointee = [&] { return &string; }};
  const Type slice{
      .kind = Type::Kind::record, .size = 16, .sequence = Type::Sequence{&pointer, 0, 8, false}};
  const std::array<uint64_t, 4> strings{address_of("a"), 1, address_of("north"), 5};
  const std::array<uint64_t, 2> header{address_of(strings.data()), 2};
  signature_.parameters[0] = {
      "names", &slice, Place::in_memory(step(PLAN_CONSTANT, {.number = address_of(&header)}))};
  EXPECT_EQ(run("{ names[0], names[1], names[2] }"), R"("a" "north" null)");
}

TEST_F(Plans, ShowAgesAndAddresses) {
  entry_[kCx] = kPlanTime - 1500;
  first_.id = static_cast<int>(htonl(INADDR_LOOPBACK));
  EXPECT_EQ(run("{ size/age, node.id/ip }"), "1500<1.5 us> 16777343<127.0.0.1>");
  entry_[kCx] = 0;
  EXPECT_EQ(run("{ size/age }"), "null");
}

// Runs a probe on a system call whose parameters have no types, as without tracefs.
std::optional<std::string> system_call(const std::string& name, const std::string& rest,
                                       std::initializer_list<uint64_t> arguments, int64_t result,
                                       const std::function<void()>& between = {}) {
  Signature signature{
      .result = Variable{"ret", integer_type(8, true), integer_result(Architecture::x86_64)}};
  RegisterFile entry{};
  RegisterFile exit{};
  for (const uint64_t argument : arguments) {
    const size_t position = signature.parameters.size();
    const Place place = system_call_argument(Architecture::x86_64, position);
    signature.parameters.push_back({fmt::format("arg{}", position), untyped_word(), place});
    entry.at(place.pieces[0].code[0].a) = argument;
  }
  exit[kAx] = static_cast<uint64_t>(result);
  explain_system_call(name, signature);
  const Plan plan = make_plan(parse_request("syscall:" + name + " " + rest), signature, {});
  EXPECT_TRUE(plan.mistakes.empty());
  return run_plan(plan, entry, exit, between);
}

TEST(SystemCalls, ShowWhatWasWrittenAndNoMore) {
  std::string buffer = "stale data";
  const auto read = [&](uint64_t room, int64_t result) {
    return system_call("recvfrom", "{ arg1 }", {0, address_of(buffer.data()), room}, result,
                       [&] { buffer.replace(0, 5, "fresh"); });
  };
  EXPECT_EQ(read(10, 5), R"("fresh")");
  EXPECT_EQ(system_call("read", "{ arg1[:2], arg1[:8] }", {0, address_of("fresh data"), 10}, 5),
            R"("fr" "fresh")");
  EXPECT_EQ(read(10, 0), R"("")");
  EXPECT_EQ(read(10, -EAGAIN), "null");
  EXPECT_EQ(read(3, 900), R"("fre")");  // MSG_TRUNC gives the length of the whole packet.
}

TEST(SystemCalls, ShowAnAddressOnlyIfOneWasWritten) {
  const sockaddr_in6 peer{AF_INET6, htons(80), 0, in6addr_loopback};
  const auto accept = [&](socklen_t room, socklen_t written) {
    return system_call("accept", "{ arg1 }", {0, address_of(&peer), address_of(&room)}, 3,
                       [&] { room = written; });
  };
  const std::string raw = std::to_string(address_of(&peer));
  EXPECT_EQ(accept(128, sizeof peer), raw + "<[::1]:80>");
  EXPECT_EQ(accept(128, 0), raw);
  EXPECT_EQ(accept(16, sizeof peer), raw);
}

TEST(SystemCalls, NameFlagsAndKeepTheBitsThatHaveNoName) {
  const auto flags = [](uint64_t number) {
    const std::string shown = system_call("open", "{ arg1 }", {0, number}, 0).value_or("");
    return shown.substr(shown.find('<'));
  };
  EXPECT_EQ(flags(0), "<O_RDONLY>");
  EXPECT_EQ(flags(O_RDWR | O_TMPFILE | O_SYNC), "<O_RDWR|O_SYNC|O_TMPFILE>");
  EXPECT_EQ(flags(O_WRONLY | O_DSYNC | (1U << 30)), "<O_WRONLY|O_DSYNC|0x40000000>");
  EXPECT_TRUE(system_call("open", "{} if arg1 & O_CREAT", {0, O_CREAT | O_RDWR}, 0));
  EXPECT_FALSE(system_call("open", "{} if arg1 & O_CREAT", {0, O_RDWR}, 0));
}

TEST(SystemCalls, ListArguments) {
  const auto shown = [](std::vector<const char*> words) {
    words.push_back(nullptr);
    const std::string text =
        system_call("execve", "{ arg1 }", {0, address_of(words.data())}, 0).value_or("");
    return text.substr(text.find('<'));
  };
  EXPECT_EQ(shown({}), "<[]>");
  EXPECT_EQ(shown({"ls", "", reinterpret_cast<const char*>(8), "a b"}),
            R"(<["ls", "", ?, "a b"]>)");
  const std::string fits(1020, 'a');
  EXPECT_EQ(shown({"ls", fits.c_str()}), R"(<["ls", ")" + fits + R"("]>)");
  EXPECT_EQ(shown({"ls", fits.c_str(), "b"}), R"(<["ls", ")" + fits + R"("...]>)");
  EXPECT_EQ(shown({"less", fits.c_str()}), R"(<["less", ")" + fits.substr(1) + R"("...]>)");
}

TEST_F(Plans, HashKeysAlikeExactlyIfTheyAreEqual) {
  Request request = parse_request("uprobe:f");
  add_summary(request, {.by = {"text, number", "node.name"}, .sum = "size"});
  const Plan made = make_plan(request, signature_, options_);
  using Key = std::tuple<std::string, int, std::optional<std::string>>;
  std::map<uint64_t, Key> keys;
  std::map<Key, uint64_t> hashes;
  EXPECT_TRUE(rc::check([&] {
    const auto text = rc::gen::element<std::string>("", "a", "12345678", "123456789", "12345678a");
    const Key key{*text, *rc::gen::element(0, -1, 97),
                  *rc::gen::arbitrary<bool>() ? std::optional(*text) : std::nullopt};
    const std::string with_leftovers = std::get<0>(key) + '\0' + *rc::gen::arbitrary<std::string>();
    entry_[kSi] = address_of(with_leftovers.c_str());
    entry_[kDx] = static_cast<uint32_t>(std::get<1>(key)) | (*rc::gen::arbitrary<uint64_t>() << 32);
    first_.name = std::get<2>(key) ? std::get<2>(key)->c_str() : nullptr;
    const auto entry =
        ByteReader(fetch_with(made, entry_).value_or(PlanOutput()).data).read<abi::summary_entry>();
    RC_ASSERT(entry.summed == UINT64_MAX);
    RC_ASSERT(keys.try_emplace(entry.key.hash, key).first->second == key);
    RC_ASSERT(hashes.try_emplace(key, entry.key.hash).first->second == entry.key.hash);
  }));
}

}  // namespace
}  // namespace unspool::probes
