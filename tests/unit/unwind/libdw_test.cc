// Holds the kernel's tables to libdw's reading of the same files, at both ends of every row.
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <span>

#include "unwind/describe.h"
#include "unwind/kernel_walk.h"

namespace unspool::unwind {
namespace {

uint64_t scramble(uint64_t value) { return ((value + 1) * 0x9e3779b97f4a7c15) >> 20 | 8; }

// Every address holds a different word, so equal results mean equal rules.
struct ScrambledMemory : Machine {
  std::optional<uint64_t> read_word(uint64_t address) override { return scramble(address); }
  MappedCode code_at(RuntimeAddress) override { return {}; }
};

// Evaluates the operations that libdw describes a location with. None for one that it takes more to
// evaluate; the table must then have no rule either.
std::optional<uint64_t> locate(std::span<const Dwarf_Op> operations, const Registers& registers,
                               uint64_t cfa, bool is_value) {
  std::vector<uint64_t> stack;
  const auto pop = [&] {
    const uint64_t top = stack.back();
    stack.pop_back();
    return top;
  };
  for (const Dwarf_Op& op : operations) {
    if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      stack.push_back(registers.value[op.atom - DW_OP_breg0] + op.number);
      continue;
    }
    if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) {
      stack.push_back(op.atom - DW_OP_lit0);
      continue;
    }
    const bool is_binary = op.atom == DW_OP_and || op.atom == DW_OP_ge || op.atom == DW_OP_shl ||
                           op.atom == DW_OP_plus;
    const uint64_t right = is_binary ? pop() : 0;
    switch (op.atom) {
      case DW_OP_call_frame_cfa: stack.push_back(cfa); break;
      case DW_OP_bregx: stack.push_back(registers.value[op.number] + op.number2); break;
      case DW_OP_regx: return registers.value[op.number];
      case DW_OP_plus_uconst: stack.back() += op.number; break;
      case DW_OP_deref: stack.back() = scramble(stack.back()); break;
      case DW_OP_and: stack.back() &= right; break;
      case DW_OP_ge: stack.back() = stack.back() >= right ? 1 : 0; break;
      case DW_OP_shl: stack.back() <<= right; break;
      case DW_OP_plus: stack.back() += right; break;
      case DW_OP_stack_value: return stack.back();
      default: return std::nullopt;
    }
  }
  return is_value ? stack.back() : scramble(stack.back());
}

std::optional<uint64_t> caller_register(Dwarf_Frame* frame, int number, const Registers& registers,
                                        uint64_t cfa) {
  std::array<Dwarf_Op, 3> storage{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  EXPECT_EQ(dwarf_frame_register(frame, number, storage.data(), &operations, &count), 0);
  if (count > 0) return locate({operations, count}, registers, cfa, false);
  // libdw's x86-64 defaults have rax preserved and rbx not, which is the wrong way round.
  if (operations == nullptr || number == abi::X86_BX) return registers.value[number];
  return std::nullopt;
}

class AgreesWithLibdw : public ::testing::TestWithParam<const char*> {
 protected:
  // Returns whether the kernel can step from here.
  bool check(Dwarf_CFI* cfi, const Table& table, ElfAddress address) {
    Dwarf_Frame* raw = nullptr;
    if (dwarf_cfi_addrframe(cfi, address.value, &raw) != 0) return true;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(raw, std::free);
    const abi::rule rule = testing::search(table, address);
    if (rule.kind == abi::RULE_NONE) return false;

    Registers before;
    for (size_t number = 0; number < abi::PC_REGISTER; ++number) {
      before.set(number, scramble(number));
    }
    before.set(abi::PC_REGISTER, address.value);
    before.interrupted = 1;
    Registers after = before;
    const abi::walk_outcome outcome = testing::step_once(rule, after, memory_);

    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    bool is_signal = false;
    const int return_column = dwarf_frame_info(raw, nullptr, nullptr, &is_signal);
    EXPECT_EQ(dwarf_frame_cfa(raw, &operations, &count), 0);
    const uint64_t cfa = locate({operations, count}, before, 0, true).value_or(0);
    const std::optional<uint64_t> pc = caller_register(raw, return_column, before, cfa);
    if (outcome == abi::WALK_HANDED_OFF) return false;

    bool agrees = outcome == abi::WALK_COMPLETE && !pc;
    if (outcome == abi::WALK_GOES_ON) {
      agrees = after.get(abi::PC_REGISTER) == pc && after.get(abi::SP_REGISTER) == cfa &&
               (after.interrupted != 0) == is_signal;
      for (const int number : {int{abi::FP_REGISTER}, int{abi::X86_BX}}) {
        const std::optional<uint64_t> ours = after.get(number);
        agrees = agrees && (!ours || ours == caller_register(raw, number, before, cfa));
      }
    }
    if (!agrees) {
      ADD_FAILURE() << std::hex << address.value << ": " << describe(rule, kHostArchitecture);
    }
    return true;
  }

 private:
  ScrambledMemory memory_;
};

std::string find_file(const std::string& name) {
  for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib/gcc", "/usr/libexec/gcc"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().filename() == name) return entry.path();
    }
  }
  return name;
}

TEST_P(AgreesWithLibdw, AtEveryRow) {
  const CallFrameInfo info(elf::File::open(find_file(GetParam())));
  const Table table(info);
  elf_version(EV_CURRENT);
  Elf* elf = elf_begin(info.file().fd(), ELF_C_READ_MMAP, nullptr);
  Dwarf_CFI* cfi = dwarf_getcfi_elf(elf);
  ASSERT_NE(cfi, nullptr);

  // Our rows' ends, and the start of each of libdw's, so that neither can hide a row of the other.
  size_t checked = 0;
  size_t left_to_user_space = 0;
  const auto check_at = [&](ElfAddress address) {
    ++checked;
    if (!HasFailure() && !check(cfi, table, address)) ++left_to_user_space;
  };
  table.visit_rows([&](ElfAddress address, abi::rule) {
    check_at(address - 1);
    check_at(address);
  });
  for (ElfAddress address = table.range().begin; address < table.range().end;) {
    Dwarf_Frame* frame = nullptr;
    Dwarf_Addr end = address.value + 1;
    if (dwarf_cfi_addrframe(cfi, address.value, &frame) == 0) {
      dwarf_frame_info(frame, nullptr, &end, nullptr);
      std::free(frame);
      check_at(address);
    }
    address = std::max(ElfAddress(end), address + 1);
  }
  dwarf_cfi_end(cfi);
  elf_end(elf);

  EXPECT_GT(table.row_count(), 10'000U);
  EXPECT_LT(left_to_user_space, checked / 500);
  EXPECT_LT(table.bytes(), table.row_count() * 43 / 10);
}

INSTANTIATE_TEST_SUITE_P(Debian, AgreesWithLibdw,
                         ::testing::Values("libc.so.6", "libstdc++.so.6", "libcrypto.so.3",
                                           "cc1plus"));

}  // namespace
}  // namespace unspool::unwind
