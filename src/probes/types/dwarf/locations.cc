#include "probes/types/dwarf/locations.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace unspool::probes::dwarf {
namespace {

using Expression = std::span<const Dwarf_Op>;

PlanSteps constant(uint64_t number) { return step(PLAN_CONSTANT, {.number = number}); }

Expression expression_at(Dwarf_Attribute& attribute, ElfAddress address) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(&attribute, address.value, &operations, &count, 1) != 1) return {};
  return {operations, count};
}

Expression first_expression(Dwarf_Attribute& attribute) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocations(&attribute, 0, &base, &start, &end, &operations, &count) <= 0) return {};
  return {operations, count};
}

std::optional<uint64_t> register_named_by(const Dwarf_Op& operation) {
  if (operation.atom == DW_OP_regx) return operation.number;
  if (operation.atom >= DW_OP_reg0 && operation.atom <= DW_OP_reg31)
    return operation.atom - DW_OP_reg0;
  return std::nullopt;
}

std::optional<PlanSteps> word_in(const Dwarf_Block& block) {
  uint64_t word = 0;
  if (block.length == 0 || block.length > sizeof word) return std::nullopt;
  std::memcpy(&word, block.data, block.length);
  return constant(word);
}

// Translates a DWARF location expression into a Place. A plan has only one accumulator, so a binary
// operator is translated only if its second operand is a constant. The object lives for one call of
// locate, on the caller's thread.
class Translator {
 public:
  Translator(Dwarf_Attribute attribute, const Position& position)
      : attribute_(attribute), position_(position) {}

  Place place(Expression expression) {
    Place result;
    uint64_t offset = 0;
    while (!expression.empty()) {
      const auto end = std::ranges::find(expression, DW_OP_piece, &Dwarf_Op::atom);
      if (end == expression.end()) return offset == 0 ? simple_place(expression) : result;
      for (Place::Piece& piece :
           simple_place({expression.begin(), end}).part(0, end->number).pieces) {
        piece.offset = offset;
        result.pieces.push_back(std::move(piece));
      }
      offset += std::min<uint64_t>(end->number, UINT32_MAX);
      expression = {end + 1, expression.end()};
    }
    return result;
  }

 private:
  std::optional<PlanSteps> from_register(uint64_t number, uint64_t offset = 0) const {
    const auto index = register_index(position_.architecture, number);
    if (!index) return std::nullopt;
    return step(PLAN_REGISTER, {.a = *index}) +
           (offset != 0 ? step(PLAN_ADD, {.number = offset}) : PlanSteps());
  }

  Place simple_place(Expression expression) {
    if (expression.empty()) return {};
    std::optional<PlanSteps> code;
    Dwarf_Block block;
    if (const auto number = register_named_by(expression[0]); number && expression.size() == 1) {
      code = from_register(*number);
    } else if (expression[0].atom == DW_OP_implicit_value) {
      if (dwarf_getlocation_implicit_value(&attribute_, expression.data(), &block) == 0)
        code = word_in(block);
    } else if (expression.back().atom == DW_OP_stack_value) {
      code = value(expression.first(expression.size() - 1));
    } else if (const auto address = value(expression)) {
      return Place::in_memory(*address);
    }
    return code ? Place::computed(*code) : Place();
  }

  std::optional<PlanSteps> frame_base() const {
    auto attribute = position_.function.attribute(DW_AT_frame_base);
    const Expression expression =
        attribute ? expression_at(*attribute, position_.address) : Expression();
    if (expression.size() != 1 || expression[0].atom == DW_OP_fbreg) return std::nullopt;
    const auto number = register_named_by(expression[0]);
    return number ? from_register(*number) : operand(expression[0]);
  }

  // Translates DW_OP_entry_value. What a register held on entry can be read only by a probe at the
  // entry itself.
  std::optional<PlanSteps> entry_value(const Dwarf_Op& operation) const {
    Dwarf_Attribute outer = attribute_;
    Dwarf_Attribute inner;
    if (position_.stage != Position::Stage::entry ||
        dwarf_getlocation_attr(&outer, &operation, &inner) != 0)
      return std::nullopt;
    const Expression expression = expression_at(inner, position_.address);
    const auto number = expression.size() == 1 ? register_named_by(expression[0]) : std::nullopt;
    return number ? from_register(*number) : std::nullopt;
  }

  std::optional<PlanSteps> operand(const Dwarf_Op& operation) const {
    const uint8_t atom = operation.atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) return constant(atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts) return constant(operation.number);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
      return from_register(atom - DW_OP_breg0, operation.number);
    switch (atom) {
      case DW_OP_bregx: return from_register(operation.number, operation.number2);
      case DW_OP_call_frame_cfa: return position_.frame_address;
      case DW_OP_entry_value:
      case DW_OP_GNU_entry_value: return entry_value(operation);
      case DW_OP_addr:
        return address_near(position_.architecture, position_.address,
                            ElfAddress(operation.number));
      case DW_OP_fbreg:
        if (const auto base = frame_base())
          return *base + step(PLAN_ADD, {.number = operation.number});
        return std::nullopt;
      default: return std::nullopt;
    }
  }

  std::optional<PlanSteps> value(Expression expression) const {
    std::vector<PlanSteps> stack;
    for (const Dwarf_Op& operation : expression) {
      const uint8_t atom = operation.atom;
      if (auto pushed = operand(operation)) {
        stack.push_back(std::move(*pushed));
      } else if (stack.empty()) {
        return std::nullopt;
      } else if (atom == DW_OP_plus_uconst) {
        stack.back() += step(PLAN_ADD, {.number = operation.number});
      } else if (atom == DW_OP_deref || (atom == DW_OP_deref_size && operation.number <= 8)) {
        stack.back() += step(
            PLAN_LOAD, {.a = PLAN_USER_MEMORY,
                        .b = atom == DW_OP_deref ? 8 : static_cast<unsigned>(operation.number)});
      } else if ((atom == DW_OP_plus || atom == DW_OP_minus) && stack.size() > 1 &&
                 stack.back().size() == 1 && stack.back()[0].operation == PLAN_CONSTANT) {
        const uint64_t number = stack.back()[0].number;
        stack.pop_back();
        stack.back() += step(PLAN_ADD, {.number = atom == DW_OP_plus ? number : -number});
      } else {
        return std::nullopt;
      }
    }
    return stack.empty() ? std::nullopt : std::optional(stack.back());
  }

  Dwarf_Attribute attribute_;
  const Position& position_;
};

bool is_argument_register(Architecture architecture, uint64_t number) {
  if (architecture == Architecture::arm64) return number < 8;
  return number == 1 || number == 2 || number == 4 || number == 5 || number == 8 || number == 9;
}

// A single location for a whole function says where the prologue will put the value. Before the
// prologue has run, that location is right only if it is where the caller left the value.
bool holds_before_prologue(Expression expression, const Position& position) {
  auto base = position.function.attribute(DW_AT_frame_base);
  const Expression frame = base ? expression_at(*base, position.address) : Expression();
  const bool from_caller = frame.size() == 1 && frame[0].atom == DW_OP_call_frame_cfa;
  return std::ranges::all_of(expression, [&](const Dwarf_Op& operation) {
    if (const auto number = register_named_by(operation))
      return is_argument_register(position.architecture, *number);
    if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
      return is_argument_register(position.architecture, operation.atom - DW_OP_breg0);
    }
    return operation.atom != DW_OP_fbreg ||
           (from_caller && static_cast<int64_t>(operation.number) >= 0);
  });
}

}  // namespace

Place locate(const Die& variable, const Position& position) {
  if (auto value = variable.attribute(DW_AT_const_value)) {
    Dwarf_Block block;
    if (const auto number = variable.number(DW_AT_const_value))
      return Place::computed(constant(*number));
    const auto code = dwarf_formblock(&*value, &block) == 0 ? word_in(block) : std::nullopt;
    return code ? Place::computed(*code) : Place();
  }
  auto attribute = variable.own_attribute(DW_AT_location);
  if (!attribute) return {};
  const Expression expression = expression_at(*attribute, position.address);
  Dwarf_Block block;
  const bool is_list = dwarf_formblock(&*attribute, &block) != 0;
  // Clang's location lists, too, may start with a place in the frame that has yet to be filled.
  const bool is_early =
      is_list ? position.stage == Position::Stage::entry : position.stage != Position::Stage::body;
  if (is_early && !holds_before_prologue(expression, position)) return {};
  return Translator(*attribute, position).place(expression);
}

Place without_absent_pieces(const Place& place, const Die& variable, const Position& position) {
  auto attribute = variable.own_attribute(DW_AT_location);
  if (!attribute) return place;
  Expression expression = expression_at(*attribute, position.address);
  if (expression.empty()) expression = first_expression(*attribute);
  if (std::ranges::count(expression, DW_OP_bit_piece, &Dwarf_Op::atom) > 0) return {};
  if (std::ranges::count(expression, DW_OP_piece, &Dwarf_Op::atom) == 0) return place;
  Place present;
  uint64_t offset = 0;
  bool is_described = false;
  for (const Dwarf_Op& operation : expression) {
    if (operation.atom != DW_OP_piece) {
      is_described = true;
      continue;
    }
    const uint64_t size = std::min<uint64_t>(operation.number, UINT32_MAX);
    for (Place::Piece& piece : place.part(offset, is_described ? size : 0).pieces) {
      piece.offset += offset;
      present.pieces.push_back(std::move(piece));
    }
    offset += size;
    is_described = false;
  }
  return present;
}

}  // namespace unspool::probes::dwarf
