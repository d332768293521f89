// No machine that runs the tests keeps a record of branches, so these are made up.
#include "triggers/probes/branches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "process/process_table.h"
#include "trace/hit.h"

extern "C" [[gnu::noinline]] int branch_source(int n) { return n + 1; }
extern "C" [[gnu::noinline]] int branch_target(int n) { return n * 3; }

namespace unspool::trace {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Branches : public testing::Test {
 protected:
  Branches() {
    const auto source = reinterpret_cast<uint64_t>(&branch_source);
    const auto target = reinterpret_cast<uint64_t>(&branch_target);
    const std::array<abi::branch, 4> branches{
        {{source + 3, target}, {target + 1, 0x10}, {}, {source, source}}};
    const auto ignore = [](const auto&...) {};
    process::ProcessTable processes(process::live_system(), true, ignore, ignore, log_);
    const process::Process& self = processes.get(static_cast<process::Pid>(getpid()));
    const std::array ends{
        std::make_shared<const stacks::Stack>(triggers::place_branches(branches, *self.space))};
    naming::StackNames names({}, log_);
    names.prepare({}, ends);
    event_.branches = names.find(ends[0]);
  }

  std::string written_by(const std::unique_ptr<Writer>& writer) const {
    std::string out;
    writer->write(event_, out);
    return out;
  }

 private:
  Log log_;
  probes::Watch watch_{.site = {.name = "f"}, .plan = {.shows_branches = true}};
  Hit event_{.watch = &watch_};
};

TEST_F(Branches, AreNamedInJsonUpToTheFirstEmptyOne) {
  EXPECT_THAT(written_by(make_json_writer({})),
              HasSubstr(R"("lbr":[{"from":"branch_source+0x3","to":"branch_target+0x0"},)"
                        R"({"from":"branch_target+0x1","to":"[unknown]"}]})"));
}

TEST_F(Branches, AreNumberedFromTheLatestInText) {
  EXPECT_THAT(
      written_by(make_text_writer({})),
      ContainsRegex("\n    branch  0  branch_source\\+0x3[^\n]* -> branch_target\\+0x0[^\n]*\n"
                    "    branch  1  branch_target\\+0x1[^\n]* -> \\[unknown\\]\n$"));
}

TEST(KernelBranches, AreToldByTheirAddresses) {
  const std::array<abi::branch, 1> branches{{{0x1000, 0xffffffff81000000}}};
  const stacks::Stack ends = triggers::place_branches(branches, {});
  ASSERT_EQ(ends.frames.size(), 2);
  EXPECT_EQ(ends.frames[0].kind, profile::FrameKind::native);
  EXPECT_EQ(ends.frames[1].kind, profile::FrameKind::kernel);
}

}  // namespace
}  // namespace unspool::trace
