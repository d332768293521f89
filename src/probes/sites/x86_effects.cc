#include "probes/sites/x86_effects.h"

#include <algorithm>
#include <utility>

namespace unspool::probes {
namespace {

// Which of the two operands that an operand byte names is written. The second may be in memory.
enum class Target : uint8_t { neither, first, second };

bool is_one_of(unsigned opcode, std::initializer_list<unsigned> opcodes) {
  return std::ranges::find(opcodes, opcode) != opcodes.end();
}

// An opcode of two bytes has the first in its high bits. `extension` is the middle of the operand
// byte. Instructions that write part of a register count as writing all of it.
std::optional<Target> target_of(unsigned opcode, unsigned extension) {
  constexpr unsigned kCompare = 7;
  if (opcode < 0x40 && (opcode & 7) < 4) {  // add, or, adc, sbb, and, sub, xor and cmp
    if (opcode >> 3 == kCompare) return Target::neither;
    return (opcode & 2) != 0 ? Target::first : Target::second;
  }
  if (is_one_of(opcode, {0x80, 0x81, 0x83}))  // The same with a constant.
    return extension == kCompare ? Target::neither : Target::second;
  if (is_one_of(opcode, {0x84, 0x85}) || (is_one_of(opcode, {0xf6, 0xf7}) && extension == 0))
    return Target::neither;  // test
  if (is_one_of(opcode, {0x88, 0x89}) || (is_one_of(opcode, {0xc6, 0xc7}) && extension == 0) ||
      (opcode == 0xff && extension < 2))
    return Target::second;  // mov, inc and dec
  if (is_one_of(opcode, {0x63, 0x8a, 0x8b, 0x8d, 0x0fb6, 0x0fb7, 0x0fbe, 0x0fbf}))
    return Target::first;  // mov, with or without extension, and lea
  return std::nullopt;
}

}  // namespace

std::optional<Effects> effects_of(ByteSpan instruction) {
  if (as_text(instruction) == "\xf3\x0f\x1e\xfa") return Effects();  // endbr64
  ByteReader reader(instruction);
  unsigned opcode = reader.read<uint8_t>();
  const unsigned rex = (opcode & 0xf0) == 0x40 ? std::exchange(opcode, reader.read<uint8_t>()) : 0;
  if (opcode == 0x0f) opcode = (opcode << 8) | reader.read<uint8_t>();
  // Without REX, the numbers 4 to 7 in a one-byte operation mean the second bytes of 0 to 3.
  const bool is_one_byte = opcode < 0x100 && (opcode & 1) == 0;
  const auto named = [&](unsigned bits, unsigned rex_bit, bool is_byte) {
    const unsigned number = (bits & 7) | (((rex >> rex_bit) & 1) << 3);
    return static_cast<uint16_t>(1U << (is_byte && rex == 0 ? number % 4 : number));
  };
  if (opcode == 0x0f1f || is_one_of(opcode, {0x3c, 0x3d, 0xa8, 0xa9}))
    return Effects();  // A long nop, and cmp or test of rax with a constant.
  if ((opcode & 0xfff8) == 0xb8) return Effects{named(opcode, 0, false)};

  const auto operands = reader.read<uint8_t>();
  const auto target = reader.ok() ? target_of(opcode, (operands >> 3) & 7) : std::nullopt;
  if (!target) return std::nullopt;
  const bool is_in_memory = operands < 0xc0;
  Effects effects{.loads = is_in_memory && opcode != 0x8d,
                  .stores = is_in_memory && target == Target::second};
  if (target == Target::first) effects.registers = named(operands >> 3, 2, is_one_byte);
  if (target == Target::second && !is_in_memory)
    effects.registers = named(operands, 0, is_one_byte);
  return effects;
}

bool is_emulated_by_kernel(ByteSpan instruction) {
  ByteReader reader(instruction);
  const auto first = reader.read<uint8_t>();
  const auto second = reader.read<uint8_t>();
  const bool is_push = ((first == 0x41 ? second : first) & 0xf8) == 0x50;
  const bool is_branch = (first & 0xf0) == 0x70 || (first == 0x0f && (second & 0xf0) == 0x80);
  return is_push || is_branch || is_one_of(first, {0xe8, 0xe9, 0xeb});
}

}  // namespace unspool::probes
