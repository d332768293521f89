// The kernel's step function, on stacks made by hand.
#include <gtest/gtest.h>

#include <map>

#include "unwind/kernel_walk.h"

namespace unspool::unwind::testing {
namespace {

constexpr uint64_t kSp = 0x7000;

class Step : public ::testing::Test, public Machine {
 public:
  Step() {
    registers.set(abi::SP_REGISTER, kSp);
    registers.set(abi::PC_REGISTER, 0x1000);
    registers.set(abi::FP_REGISTER, kSp + 0x40);
    registers.interrupted = 1;
  }

  std::optional<uint64_t> read_word(uint64_t address) override {
    const auto found = memory.find(address);
    return found == memory.end() ? std::nullopt : std::optional(found->second);
  }
  MappedCode code_at(RuntimeAddress /*address*/) override { return {}; }

  abi::walk_outcome step(abi::rule rule) { return step_once(rule, registers, *this); }

  std::map<uint64_t, uint64_t> memory;
  Registers registers;
};

// push %rbp; sub $0x10,%rsp
TEST_F(Step, RestoresTheFramePointer) {
  memory = {{kSp + 0x10, 0x7777}, {kSp + 0x18, 0x2005}};
  ASSERT_EQ(step({0x20, abi::RULE_STACK, abi::SP_REGISTER, -1, -1}), abi::WALK_GOES_ON);
  EXPECT_EQ(registers.pc().value, 0x2005U);
  EXPECT_EQ(registers.lookup_address().value, 0x2004U);
  EXPECT_EQ(registers.get(abi::SP_REGISTER), kSp + 0x20);
  EXPECT_EQ(registers.get(abi::FP_REGISTER), 0x7777U);
}

// 0: jmp *slot(%rip); 6: push $n; 11: jmp PLT0
TEST_F(Step, KnowsEachInstructionOfAPltEntry) {
  memory = {{kSp, 0x2005}, {kSp + 8, 0x3005}};
  const Registers start = registers;
  for (const auto& [offset, caller] : {std::pair{0U, 0x2005U}, {6U, 0x2005U}, {11U, 0x3005U}}) {
    registers = start;
    registers.set(abi::PC_REGISTER, 0x1010 + offset);
    ASSERT_EQ(step({8, abi::RULE_PLT, abi::SP_REGISTER, 11}), abi::WALK_GOES_ON);
    EXPECT_EQ(registers.pc().value, caller) << offset;
  }
}

TEST_F(Step, HandsOffWhatItCannotDoAndLeavesTheFrameAlone) {
  memory = {{kSp - 8, 0x2005}, {kSp, 0}};
  const std::initializer_list<abi::rule> rules{
      {},
      {0x100, abi::RULE_STACK, abi::SP_REGISTER, -1},                // Unreadable.
      {0, abi::RULE_STACK, abi::SP_REGISTER, -1},                    // It would go round for ever.
      {8, abi::RULE_STACK, abi::SP_REGISTER, -1},                    // A null return address.
      {8, abi::RULE_STACK, 12, -1},                                  // An unknown register.
      {abi::MAX_CFA_OFFSET, abi::RULE_INDIRECT, abi::FP_REGISTER}};  // Unreadable again.
  for (const abi::rule rule : rules) {
    EXPECT_EQ(step(rule), abi::WALK_HANDED_OFF);
    EXPECT_EQ(registers.pc().value, 0x1000U);
    EXPECT_EQ(registers.get(abi::SP_REGISTER), kSp);
  }
}

}  // namespace
}  // namespace unspool::unwind::testing
