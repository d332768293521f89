#include "probes/plans/value.h"

namespace unspool::probes {
namespace {

using Layout = Type::Sequence::Layout;

// Returns code that runs `unless_zero` or `if_zero`, as `test` decides. It ends with a step that
// both ways reach, since a Place adds offsets to its last step.
PlanSteps choice(const PlanSteps& test, const PlanSteps& unless_zero, const PlanSteps& if_zero) {
  const PlanSteps first = unless_zero + step(PLAN_SKIP, {.number = if_zero.size()});
  return test + step(PLAN_SKIP_IF_ZERO, {.number = first.size()}) + first + if_zero +
         step(PLAN_ADD);
}

}  // namespace

PlanSteps fail_if_negative() {
  return step(PLAN_EXPECT, {.b = PLAN_GREATER | PLAN_EQUAL | PLAN_HELD_IS_SIGNED});
}

std::optional<PlanSteps> Value::load() const {
  const auto bits = bit_size != 0 ? bit_size : static_cast<unsigned>(type->size * 8);
  if (!type->is_scalar() || first_bit + bits > 64) return std::nullopt;
  auto code = place.load((first_bit + bits + 7) / 8, memory);
  const bool extends_sign = type->is_signed && type->kind != Type::Kind::floating;
  if (code && bits < 64) {
    *code += step(PLAN_BITS, {.a = first_bit, .b = bits, .number = extends_sign ? 1U : 0U});
  }
  return code;
}

Value Value::member(const Type::Member& member) const {
  const bool unsized = member.type->size == 0;
  return {
      .type = member.type,
      .place = place.part(member.bit_offset / 8,
                          member.bit_size != 0 || unsized ? Place::kUnbounded : member.type->size),
      .memory = memory,
      .first_bit = static_cast<unsigned>(member.bit_offset % 8),
      .bit_size = member.bit_size,
      .is_result = is_result};
}

Value Value::pointee(uint64_t index) const {
  Value result{.type = type->pointee ? type->pointee() : untyped_word(),
               .memory = memory,
               .is_result = is_result};
  const auto address = load();
  if (!address || (is_counted && !length)) return result;
  const PlanSteps check =
      length ? *length + step(PLAN_EXPECT, {.b = PLAN_GREATER, .number = index}) : PlanSteps();
  result.place = Place::in_memory(check + *address, index * result.type->size);
  return result;
}

Value Value::then(const PlanSteps& more, const Type* other) const {
  const auto code = load();
  return {.type = other,
          .place = code ? Place::computed(*code + more) : Place(),
          .memory = memory,
          .is_result = is_result};
}

Value Value::only_if(const std::optional<PlanSteps>& check) const {
  Value result = *this;
  if (!check) result.place = {};
  for (Place::Piece& piece : result.place.pieces) piece.code = check.value() + piece.code;
  return result;
}

Value Value::elements() const {
  const Type::Sequence sequence = type->sequence.value_or(Type::Sequence{void_pointer_type()});
  Value result = member({.type = sequence.pointer, .bit_offset = sequence.pointer_offset * 8});
  result.length = place.part(sequence.length_offset, 8).load(8, memory);
  const auto pointer = result.load();
  const auto address = place.address();
  const bool has_short_form =
      sequence.layout == Layout::short_or_long || sequence.layout == Layout::long_or_short;
  if (sequence.layout == Layout::length_before && pointer) {
    constexpr uint64_t kHeaderSize = 24;
    result.length = Place::in_memory(*pointer, -kHeaderSize).load(8, memory);
  } else if (has_short_form && address && pointer && result.length) {
    const bool is_first = sequence.layout == Layout::short_or_long;
    const PlanSteps byte =
        *address + step(PLAN_LOAD, {.a = memory, .b = 1, .number = is_first ? 0 : type->size - 1});
    const PlanSteps is_long = byte + step(PLAN_BITS, {.a = is_first ? 0U : 7U, .b = 1});
    const PlanSteps characters = *address + step(PLAN_ADD, {.number = is_first ? 1U : 0U});
    result.place = Place::computed(choice(is_long, *pointer, characters));
    result.length =
        choice(is_long, *result.length, byte + step(PLAN_BITS, {.a = is_first ? 1U : 0U, .b = 7}));
  } else if (sequence.layout != Layout::plain) {
    result.length.reset();
  }
  result.is_counted = true;
  return result;
}

Value Value::variant(const Type::Variant& variant) const {
  Value fields = *this;
  fields.type = variant.fields;
  if (type->tag.type == nullptr) return fields;
  const VariantTest test = test_for(*this, variant);
  auto check = test.number.load();
  if (check) *check += step(PLAN_EXPECT, {.b = test.relations, .number = test.bound});
  return fields.only_if(check);
}

VariantTest test_for(const Value& value, const Type::Variant& variant) {
  const Type* word = integer_type(8, false);
  const Type& type = *value.type;
  if (type.tag.type == nullptr) {
    return {{.type = word, .place = Place::computed(step(PLAN_CONSTANT))}, PLAN_EQUAL, 0};
  }
  if (variant.tag) return {value.member(type.tag).then({}, word), PLAN_EQUAL, *variant.tag};
  // The other variants take one run of values that this one's data can't have. The run may wrap.
  std::vector<uint64_t> tags;
  for (const Type::Variant& other : type.variants) {
    if (other.tag) tags.push_back(*other.tag);
  }
  if (tags.empty()) return {{.type = word}};
  const auto bits = static_cast<unsigned>(type.tag.type->size * 8);
  const PlanSteps from_first =
      step(PLAN_ADD, {.number = -tags.front()}) + step(PLAN_BITS, {.b = bits});
  return {value.member(type.tag).then(from_first, word), PLAN_GREATER,
          (tags.back() - tags.front()) & (UINT64_MAX >> (64 - bits))};
}

}  // namespace unspool::probes
