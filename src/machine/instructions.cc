#include "machine/instructions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "machine/disassembler.h"

namespace unspool::machine {
namespace {

using Flow = Instruction::Flow;

bool among(uint8_t byte, std::initializer_list<uint8_t> bytes) {
  return std::ranges::find(bytes, byte) != bytes.end();
}

uint64_t signed_field(uint32_t word, unsigned first, unsigned bits) {
  return static_cast<uint64_t>(static_cast<int64_t>(uint64_t{word} << (64 - first - bits)) >>
                               (64 - bits));
}

// Decodes consecutive x86-64 instructions. Capstone gives only their lengths; the rest is read from
// the bytes. It lives for one call of decode_instructions, on whichever thread makes that call.
class X86Decoder {
 public:
  std::optional<Instruction> decode(ByteSpan code, ElfAddress address) {
    Instruction instruction{.address = address};
    ByteReader reader(code.first(std::min<size_t>(code.size(), 15)));
    auto opcode = reader.read<uint8_t>();
    bool untracked = false;
    for (; among(opcode, {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3});
         opcode = reader.read<uint8_t>()) {
      if (among(opcode, {0x26, 0x2e, 0x36, 0x3e, 0xf0})) instruction.can_be_probed = false;
      untracked = untracked || opcode == 0x3e;
    }
    if (among(opcode, {0xc4, 0xc5, 0x62})) return vector_instruction(opcode, reader, instruction);
    const uint8_t rex = (opcode & 0xf0) == 0x40 ? std::exchange(opcode, reader.read<uint8_t>()) : 0;

    // Capstone 4 predates the shadow stack's instructions, which have a register operand or none.
    ByteReader ahead = reader;
    const auto second = ahead.read<uint8_t>();
    const bool is_recent =
        opcode == 0x0f && among(second, {0x01, 0x1e, 0xae}) && ahead.read<uint8_t>() >= 0xc0;
    instruction.size = static_cast<uint8_t>(is_recent ? ahead.position() : capstone_.size_of(code));
    if (instruction.size == 0) return std::nullopt;

    classify(opcode, rex, reader, instruction);
    if (instruction.flow == Flow::computed_jump && (untracked || since_add_ < 3))
      instruction.is_switch = true;
    // A switch in position-independent code adds a table's entry to the table's address.
    since_add_ =
        (rex & 8) != 0 && among(opcode, {0x01, 0x03}) && second >= 0xc0 ? 0 : since_add_ + 1;
    return instruction;
  }

 private:
  // Decodes a VEX or EVEX instruction. Capstone 4 lacks many that glibc uses, but all have the same
  // form, so their length is easy to work out.
  static std::optional<Instruction> vector_instruction(uint8_t escape, ByteReader reader,
                                                       Instruction instruction) {
    const auto first = reader.read<uint8_t>();
    const unsigned map = escape == 0xc5 ? 1 : first & (escape == 0x62 ? 7 : 31);
    reader.skip(escape == 0xc5 ? 0 : escape == 0xc4 ? 1 : 2);
    const auto opcode = reader.read<uint8_t>();
    if (map != 1 || opcode != 0x77) {
      const auto operand = reader.read<uint8_t>();
      const unsigned mode = operand >> 6;
      const unsigned base =
          mode != 3 && (operand & 7) == 4 ? reader.read<uint8_t>() & 7 : operand & 7;
      reader.skip(mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
    }
    if (map == 3 || (map == 1 && among(opcode, {0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6})))
      reader.skip(1);
    if (!reader.ok() || map == 0 || map == 4 || map > 6) return std::nullopt;
    instruction.size = static_cast<uint8_t>(reader.position());
    // Kernels refuse to probe vector instructions, or mistake some for the branches that share
    // their opcodes.
    instruction.can_be_probed = false;
    instruction.keeps_registers =
        (map == 1 && among(opcode, {0x10, 0x28, 0x57, 0x6e, 0x6f, 0x74, 0x76, 0x77, 0xef})) ||
        (map == 2 && among(opcode, {0x58, 0x78, 0x7a, 0x7b, 0x7c}));
    return instruction;
  }

  static void classify(uint8_t opcode, uint8_t rex, ByteReader operands, Instruction& instruction) {
    const auto relative = [&](auto distance) {
      return instruction.end() + static_cast<uint64_t>(int64_t{distance});
    };
    const auto transfer = [&](Flow flow, auto distance) {
      instruction.flow = flow;
      instruction.target = relative(distance);
    };
    if (opcode == 0xe8 || opcode == 0xe9) {
      return transfer(opcode == 0xe8 ? Flow::call : Flow::jump, operands.read<int32_t>());
    }
    if (opcode == 0xeb) return transfer(Flow::jump, operands.read<int8_t>());
    if ((opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0)
      return transfer(Flow::branch, operands.read<int8_t>());

    const auto next = operands.read<uint8_t>();
    const unsigned extension = (next >> 3) & 7;
    const bool from_ip = (next & 0xc7) == 0x05;
    if (opcode == 0x0f && (next & 0xf0) == 0x80)
      return transfer(Flow::branch, operands.read<int32_t>());
    if (opcode == 0xc3 || opcode == 0xc2) {
      instruction.flow = Flow::return_;
    } else if (among(opcode, {0xcc, 0xcd, 0xf4}) || (opcode == 0x0f && next == 0x0b)) {
      instruction.flow = Flow::stop;
      instruction.can_be_probed = false;
    } else if (opcode == 0xff && extension == 2) {
      instruction.flow = Flow::call;
      if (from_ip) instruction.reference = relative(operands.read<int32_t>());
    } else if (opcode == 0xff && extension == 4) {
      instruction.flow = Flow::computed_jump;
      if (from_ip) instruction.reference = relative(operands.read<int32_t>());
      instruction.is_switch = (next & 0xc7) == 0x04 && operands.read<uint8_t>() >= 0xc0;
    } else if (opcode == 0x8d && from_ip) {
      instruction.reference = relative(operands.read<int32_t>());
    } else if ((opcode & 0xf8) == 0xb8 && rex == 0) {
      instruction.reference =
          ElfAddress(next | (uint64_t{operands.read<uint32_t>() & 0xffffff} << 8));
    } else if (opcode == 0x3b && (rex & 1) != 0 && (next & 0xc7) == 0x46) {
      instruction.reads_go_stack_limit = operands.read<uint8_t>() == 0x10;  // cmp 16(%r14), REG
    }
    instruction.is_padding = opcode == 0x90 || (opcode == 0x0f && next == 0x1f);
    instruction.keeps_registers = instruction.is_padding;
  }

  Disassembler capstone_{Architecture::x86_64};
  size_t since_add_ = 3;
};

// Decodes consecutive arm64 instructions. Every instruction is one word, so telling apart the few
// that matter takes no disassembler. The decoder lives for one call of decode_instructions, on
// whichever thread makes that call.
class Arm64Decoder {
 public:
  std::optional<Instruction> decode(ByteSpan code, ElfAddress address) {
    if (code.size() < 4) return std::nullopt;
    const auto word = ByteReader(code).read<uint32_t>();
    Instruction instruction{.address = address, .size = 4};
    const auto transfer = [&](Flow flow, unsigned first, unsigned bits) {
      instruction.flow = flow;
      instruction.target = address + (signed_field(word, first, bits) * 4);
    };
    const unsigned destination = word & 31;
    const unsigned source = (word >> 5) & 31;
    if ((word & 0x7c000000) == 0x14000000) {
      transfer((word >> 31) != 0 ? Flow::call : Flow::jump, 0, 26);
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
      transfer(Flow::branch, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) {
      transfer(Flow::branch, 5, 14);
    } else if ((word & 0xfe9f0000) == 0xd61f0000) {
      constexpr std::array kFlows{Flow::computed_jump, Flow::call, Flow::return_, Flow::stop};
      instruction.flow = kFlows[(word >> 21) & 3];
      instruction.is_switch = instruction.flow == Flow::computed_jump && source == last_sum_;
      // The kernel emulates only the forms that authenticate no pointer.
      instruction.can_be_probed = (word & 0x0100fc1f) == 0;
    } else if ((word & 0xffe00000) == 0xd4200000 || (word >> 16) == 0) {
      instruction.flow = Flow::stop;
      instruction.can_be_probed = false;
    } else if ((word & 0x1f000000) == 0x10000000) {
      const uint64_t distance = (signed_field(word, 5, 19) << 2) | ((word >> 29) & 3);
      if ((word >> 31) == 0) instruction.reference = address + distance;
      pages_[destination] =
          (word >> 31) != 0 ? (address.value & ~uint64_t{0xfff}) + (distance << 12) : 0;
    } else if ((word & 0xffc00000) == 0x91000000 && pages_[source] != 0) {
      instruction.reference = ElfAddress(pages_[source] + ((word >> 10) & 0xfff));
    } else if ((word & 0xff000000) == 0x8b000000) {
      last_sum_ = destination;
    } else if ((word & 0xfffff01f) != 0xd503201f) {  // Hints (bti, paciasp) can be probed.
      const bool is_exclusive = (word & 0x3f800000) == 0x08000000;
      instruction.can_be_probed = !is_exclusive && (word & 0xff000000) != 0xd4000000;
    }
    instruction.is_padding = instruction.keeps_registers = word == 0xd503201f;
    instruction.reads_go_stack_limit = word == 0xf9400b90;  // ldr x16, [x28, #16]
    return instruction;
  }

 private:
  std::array<uint64_t, 32> pages_{};  // What adrp last put in each register.
  unsigned last_sum_ = 32;
};

template <class Decoder>
std::vector<Instruction> decode_with(ByteSpan code, ElfAddress address) {
  Decoder decoder;
  std::vector<Instruction> instructions;
  while (!code.empty()) {
    const auto instruction = decoder.decode(code, address);
    if (!instruction) break;
    instructions.push_back(*instruction);
    code = code.subspan(instruction->size);
    address = instruction->end();
  }
  return instructions;
}

}  // namespace

std::vector<Instruction> decode_instructions(Architecture architecture, ByteSpan code,
                                             ElfAddress address) {
  return architecture == Architecture::x86_64 ? decode_with<X86Decoder>(code, address)
                                              : decode_with<Arm64Decoder>(code, address);
}

}  // namespace unspool::machine
