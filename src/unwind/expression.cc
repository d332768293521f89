#include "unwind/expression.h"

#include <dwarf.h>

#include <array>

namespace unspool::unwind {
namespace {

constexpr int kMaxOperations = 1000;
constexpr size_t kMaxDepth = 64;

std::optional<uint64_t> combine(uint8_t operation, uint64_t left, uint64_t right) {
  const auto signed_left = static_cast<int64_t>(left);
  const auto signed_right = static_cast<int64_t>(right);
  switch (operation) {
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_shra: return signed_left >> (right < 64 ? right : 63);
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return signed_left < signed_right;
    case DW_OP_le: return signed_left <= signed_right;
    case DW_OP_gt: return signed_left > signed_right;
    case DW_OP_ge: return signed_left >= signed_right;
    case DW_OP_mod: return right == 0 ? std::nullopt : std::optional(left % right);
    case DW_OP_div:
      if (right == 0) return std::nullopt;
      return signed_right == -1 ? 0 - left : static_cast<uint64_t>(signed_left / signed_right);
    default: return std::nullopt;
  }
}

// Runs one DWARF expression on a stack machine. Any fault marks the reader as failed, which ends
// the run. The object lives for one call of evaluate(), on the thread that is walking a stack: the
// collection thread, or the caller's thread while a capture starts.
class Evaluation {
 public:
  Evaluation(ByteSpan expression, const Registers& registers, Machine& machine)
      : reader_(expression), registers_(registers), machine_(machine) {}

  std::optional<uint64_t> run(std::optional<uint64_t> initial) {
    if (initial) push(initial);
    for (int done = 0; !reader_.at_end(); ++done) {
      if (done == kMaxOperations) return std::nullopt;
      execute(reader_.read<uint8_t>());
    }
    const uint64_t result = pop();
    return reader_.ok() ? std::optional(result) : std::nullopt;
  }

 private:
  void execute(uint8_t operation) {
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
      push(operation - DW_OP_lit0);
    } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
      push_register(operation - DW_OP_breg0);
    } else if (!execute_constant(operation) && !execute_unary(operation)) {
      const uint64_t right = pop();
      push(combine(operation, pop(), right));
    }
  }

  bool execute_constant(uint8_t operation) {
    switch (operation) {
      case DW_OP_const1u: push(reader_.read<uint8_t>()); break;
      case DW_OP_const1s: push(reader_.read<int8_t>()); break;
      case DW_OP_const2u: push(reader_.read<uint16_t>()); break;
      case DW_OP_const2s: push(reader_.read<int16_t>()); break;
      case DW_OP_const4u: push(reader_.read<uint32_t>()); break;
      case DW_OP_const4s: push(reader_.read<int32_t>()); break;
      case DW_OP_const8u:
      case DW_OP_const8s: push(reader_.read<uint64_t>()); break;
      case DW_OP_constu: push(reader_.uleb()); break;
      case DW_OP_consts: push(reader_.sleb()); break;
      case DW_OP_bregx: push_register(reader_.uleb()); break;
      default: return false;
    }
    return true;
  }

  bool execute_unary(uint8_t operation) {
    switch (operation) {
      case DW_OP_nop: break;
      case DW_OP_drop: pop(); break;
      case DW_OP_dup: push(peek(0)); break;
      case DW_OP_over: push(peek(1)); break;
      case DW_OP_pick: push(peek(reader_.read<uint8_t>())); break;
      case DW_OP_swap: sink_top(1); break;
      case DW_OP_rot: sink_top(2); break;
      case DW_OP_not: push(~pop()); break;
      case DW_OP_neg: push(0 - pop()); break;
      case DW_OP_abs:
        push(static_cast<int64_t>(peek(0).value_or(0)) < 0 ? 0 - pop() : pop());
        break;
      case DW_OP_plus_uconst: push(pop() + reader_.uleb()); break;
      case DW_OP_deref: push(machine_.read_word(pop())); break;
      case DW_OP_deref_size: push_part_of_word(reader_.read<uint8_t>()); break;
      case DW_OP_skip: branch(true); break;
      case DW_OP_bra: branch(pop() != 0); break;
      default: return false;
    }
    return true;
  }

  void push_register(uint64_t number) {
    const std::optional<uint64_t> value = registers_.get(number);
    const auto offset = static_cast<uint64_t>(reader_.sleb());
    push(value ? std::optional(*value + offset) : std::nullopt);
  }

  void push_part_of_word(uint8_t size) {
    std::optional<uint64_t> word = machine_.read_word(pop());
    if (word && size < 8) *word &= (uint64_t{1} << (8 * size)) - 1;
    push(word);
  }

  void branch(bool taken) {
    const auto distance = static_cast<uint64_t>(reader_.read<int16_t>());
    if (taken) reader_.seek(reader_.position() + distance);
  }

  // Moves the top entry down by `places`.
  void sink_top(size_t places) {
    if (depth_ <= places) {
      reader_.fail();
      return;
    }
    for (size_t i = 1; i <= places; ++i) std::swap(stack_[depth_ - i], stack_[depth_ - i - 1]);
  }

  std::optional<uint64_t> peek(size_t below_top) const {
    if (below_top >= depth_) return std::nullopt;
    return stack_[depth_ - 1 - below_top];
  }

  void push(std::optional<uint64_t> value) {
    if (value && depth_ < kMaxDepth) {
      stack_[depth_++] = *value;
    } else {
      reader_.fail();
    }
  }

  uint64_t pop() {
    if (depth_ > 0) return stack_[--depth_];
    reader_.fail();
    return 0;
  }

  ByteReader reader_;
  const Registers& registers_;
  Machine& machine_;
  std::array<uint64_t, kMaxDepth> stack_{};
  size_t depth_ = 0;
};

}  // namespace

std::optional<uint64_t> evaluate(ByteSpan expression, const Registers& registers, Machine& machine,
                                 std::optional<uint64_t> initial) {
  return Evaluation(expression, registers, machine).run(initial);
}

}  // namespace unspool::unwind
