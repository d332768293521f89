// The processor itself is the referee: each instruction is run, and what it changed is compared
// with what effects_of() allows it to change.
#include "probes/sites/x86_effects.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>
#include <random>

#include "machine/instructions.h"

#ifdef __x86_64__

namespace unspool::probes {
namespace {

constexpr unsigned kStackPointer = 4;

// Runs one instruction with all registers but the stack pointer taken from, and put back in, a
// table.
class Processor {
 public:
  using Registers = std::array<uint64_t, 16>;

  Processor() = default;
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor() { munmap(page_, kPage); }

  Registers run(ByteSpan instruction, Registers registers) {
    Bytes code{0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57};  // Push callee-saved.
    move_all(code, 0x8b);
    code.insert(code.end(), instruction.begin(), instruction.end());
    move_all(code, 0x89);
    code.insert(code.end(), {0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3});
    std::memcpy(page_, code.data(), code.size());
    std::memcpy(page_ + kTable, registers.data(), sizeof registers);
    call(page_);
    std::memcpy(registers.data(), page_ + kTable, sizeof registers);
    return registers;
  }

 private:
  static constexpr size_t kPage = 4096;
  static constexpr size_t kTable = 2048;

  // The sanitizer would look for the function's type in the bytes before it.
  __attribute__((no_sanitize("function"))) static void call(uint8_t* code) {
    reinterpret_cast<void (*)()>(code)();
  }

  static void move_all(Bytes& code, uint8_t opcode) {
    for (unsigned number = 0; number < 16; ++number) {
      if (number == kStackPointer) continue;
      const auto distance =
          static_cast<uint32_t>(kTable + (size_t{8} * number) - (code.size() + 7));
      code.insert(code.end(),
                  {static_cast<uint8_t>(number < 8 ? 0x48 : 0x4c), opcode,
                   static_cast<uint8_t>(((number % 8) << 3) | 5), static_cast<uint8_t>(distance),
                   static_cast<uint8_t>(distance >> 8), 0, 0});
    }
  }

  uint8_t* page_ = static_cast<uint8_t*>(
      mmap(nullptr, kPage, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

// Every opcode, with and without REX, whose operand is a register or the memory at rbx or r11.
std::vector<Bytes> instructions_to_try(std::mt19937_64& random) {
  std::vector<Bytes> all;
  for (unsigned round = 0; round < 512 * 24; ++round) {
    Bytes bytes;
    if (random() % 2 == 0) bytes.push_back(0x40 | (random() % 16));
    if (round % 512 >= 256) bytes.push_back(0x0f);
    bytes.push_back(static_cast<uint8_t>(round));
    const auto operands = static_cast<uint8_t>(random());
    bytes.push_back(random() % 3 == 0 ? (operands & 0x38) | 3 : operands | 0xc0);
    while (bytes.size() < 15) bytes.push_back(static_cast<uint8_t>(random()));
    const bool is_prefix = (round % 512) / 16 == 4 || round % 512 == 0x0f;
    const auto decoded =
        machine::decode_instructions(machine::Architecture::x86_64, bytes, ElfAddress());
    if (decoded.empty() || is_prefix) continue;
    bytes.resize(decoded[0].size);
    all.push_back(bytes);
  }
  return all;
}

TEST(X86Effects, CoverAllThatTheProcessorChanges) {
  std::mt19937_64 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat.
  Processor processor;
  size_t checked = 0;
  for (const Bytes& instruction : instructions_to_try(random)) {
    const auto effects = effects_of(instruction);
    if (!effects || (effects->registers & Effects::kStackPointer) != 0) continue;
    uint64_t memory = random();
    const uint64_t memory_before = memory;
    Processor::Registers before{};
    for (uint64_t& word : before) word = random();
    // An access to memory that effects_of() does not admit to crashes the test.
    if (effects->loads) before[3] = before[11] = reinterpret_cast<uint64_t>(&memory);
    const Processor::Registers after = processor.run(instruction, before);
    for (unsigned number = 0; number < before.size(); ++number) {
      EXPECT_TRUE(after[number] == before[number] || ((effects->registers >> number) & 1) != 0)
          << testing::PrintToString(instruction) << " changed register " << number;
    }
    EXPECT_TRUE(memory == memory_before || effects->stores) << testing::PrintToString(instruction);
    ++checked;
  }
  EXPECT_GT(checked, 1000);
}

}  // namespace
}  // namespace unspool::probes

#endif
