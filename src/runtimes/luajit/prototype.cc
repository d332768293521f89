#include "runtimes/luajit/prototype.h"

#include "base/text.h"
#include "bpf/runtimes/luajit.h"

namespace unspool::runtimes::luajit {
namespace {

// The numbers of bytecodes in LuaJIT 2.1.
enum Operation : uint8_t {
  kTestAndCopy = 12,
  kTestNotAndCopy = 13,
  kMove = 18,
  kLastConstant = 43,
  kGetUpvalue = 45,
  kNewFunction = 51,
  kGetGlobal = 54,
  kGetByValue = 56,
  kGetField = 57,
  kLastGet = 59,
  kCallWithResults = 65,
  kCall = 66,
  kVariableArguments = 71,
};

struct Instruction {
  explicit Instruction(uint32_t bits)
      : operation(bits & 0xff), a((bits >> 8) & 0xff), d(bits >> 16) {}

  bool sets(uint32_t slot) const {
    const auto is_among = [&](uint32_t first, uint32_t last) {
      return operation >= first && operation <= last;
    };
    if (is_among(kCallWithResults, kVariableArguments)) return slot >= a;
    return slot == a && (is_among(kTestAndCopy, kTestNotAndCopy) || is_among(kMove, kGetUpvalue) ||
                         is_among(kNewFunction, kGetGlobal) || is_among(kGetByValue, kLastGet));
  }

  uint32_t operation;
  uint32_t a;  // A slot of the frame.
  uint32_t d;  // Or two operands of a byte each.
};

// A chunk's name is "@" and its path, "=" and any text, or else its source.
std::string file_of(std::string_view chunk) {
  return chunk.starts_with('@') || chunk.starts_with('=') ? std::string(chunk.substr(1))
                                                          : "[string]";
}

}  // namespace

Prototype::Prototype(const Description& description)
    : file_(file_of(description.file)), block_(description.lines), address_(description.detail) {}

uint32_t Prototype::first_line() const { return number_at<uint32_t>(block_, abi::LUA_FIRST_LINE); }

// The first bytecode is the function's header. Each other has a distance from the first line, in as
// few bytes as the longest needs.
uint32_t Prototype::line_at(uint32_t index) const {
  if (index == 0) return first_line();
  const auto count = number_at<uint32_t>(block_, abi::LUA_LINE_COUNT);
  const size_t width = count <= UINT8_MAX ? 1 : count <= UINT16_MAX ? 2 : 4;
  ByteReader lines(part(abi::LUA_LINES));
  lines.skip((index - 1) * width);
  const uint32_t distance = width == 1   ? lines.read<uint8_t>()
                            : width == 2 ? lines.read<uint16_t>()
                                         : lines.read<uint32_t>();
  return lines.ok() ? first_line() + distance : 0;
}

// Looks back from the call for what put the function in its slot.
Prototype::Callee Prototype::callee_at(uint32_t index) const {
  const Instruction call(bytecode(index));
  if (call.operation != kCall && call.operation != kCallWithResults) return {};
  for (const uint32_t slot = call.a; index-- > 1;) {
    const Instruction earlier(bytecode(index));
    if (!earlier.sets(slot)) continue;
    switch (earlier.operation) {
      case kMove: return {printable(local_name(index, earlier.d))};
      case kGetUpvalue: return {printable(upvalue_name(earlier.d))};
      case kGetGlobal: return {.constant = constant(earlier.d)};
      case kGetField: return {.constant = constant(earlier.d & 0xff)};
      default: return {};
    }
  }
  return {};
}

ByteSpan Prototype::part(size_t field) const {
  const uint64_t offset = number_at<uint64_t>(block_, field) - address_;
  return offset < block_.size() ? ByteSpan(block_).subspan(offset) : ByteSpan();
}

uint32_t Prototype::bytecode(uint32_t index) const {
  return number_at<uint32_t>(block_, abi::LUA_BYTECODE + (size_t{4} * index));
}

// Constants that are objects are numbered backwards from where the field points.
uint64_t Prototype::constant(uint32_t number) const {
  const uint64_t end = number_at<uint64_t>(block_, abi::LUA_CONSTANTS) - address_;
  return number_at<uint64_t>(block_, end - (8 * (uint64_t{number} + 1)));
}

// Each variable has a name, where it starts after the one before, and for how long it lives. Those
// that are alive have the slots in turn. The hidden variables of loops have a small number for a
// name.
std::string_view Prototype::local_name(uint32_t index, uint32_t slot) const {
  constexpr uint8_t kLastHidden = 6;
  uint64_t start = 0;
  for (ByteReader reader(part(abi::LUA_VARIABLE_NAMES)); !reader.at_end();) {
    const auto first = ByteReader(reader).read<uint8_t>();
    if (first == 0) break;
    if (first <= kLastHidden) reader.skip(1);
    const std::string_view name = first > kLastHidden ? reader.c_string() : "";
    start += reader.uleb();
    if (start > index) break;
    if (index < start + reader.uleb() && slot-- == 0) return name;
  }
  return {};
}

std::string_view Prototype::upvalue_name(uint32_t number) const {
  ByteReader reader(part(abi::LUA_UPVALUE_NAMES));
  while (number-- > 0 && reader.ok()) reader.c_string();
  return reader.c_string();
}

}  // namespace unspool::runtimes::luajit
