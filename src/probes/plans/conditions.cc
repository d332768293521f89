#include "probes/plans/conditions.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "probes/plans/errno_names.h"
#include "probes/plans/globs.h"
#include "probes/types/system_constants.h"

namespace unspool::probes {
namespace {

unsigned relations_of(Relation relation) {
  switch (relation) {
    case Relation::equal: return PLAN_EQUAL;
    case Relation::not_equal: return PLAN_LESS | PLAN_GREATER;
    case Relation::less: return PLAN_LESS;
    case Relation::less_or_equal: return PLAN_LESS | PLAN_EQUAL;
    case Relation::greater: return PLAN_GREATER;
    case Relation::greater_or_equal: return PLAN_GREATER | PLAN_EQUAL;
    case Relation::shares_bits: return PLAN_SHARES_BITS;
    case Relation::matches: break;
  }
  return 0;
}

PlanSteps constant(int64_t number) {
  return step(PLAN_CONSTANT, {.number = static_cast<uint64_t>(number)});
}

// Returns code that gives the first word of what was fetched, and fails if that could not be read.
PlanSteps recall(const Storage& storage) {
  if (storage.shape == Storage::Shape::unavailable) return step(PLAN_FAIL);
  return step(PLAN_RECALL, {.a = storage.index, .at = storage.parts.at(0).at});
}

PlanSteps order_float(const Type& type) {
  return step(PLAN_FLOAT_ORDER, {.b = static_cast<unsigned>(type.size * 8)});
}

// Returns the number that a lone name stands for when it is compared with a value of type `other`.
// The name may be an enumerator or, unless `enumerators_only`, an errno, a system call's flag,
// true, false or null.
std::optional<int64_t> named_constant(const Operand& operand, const Type& other,
                                      bool enumerators_only) {
  const Field* field = std::get_if<Field>(&operand.value);
  if (field == nullptr || !field->steps.empty()) return std::nullopt;
  std::optional<int64_t> number;
  for (const auto& [name, value] : other.enumerators) {
    if (name == field->root) number = value;
  }
  if (!number && !enumerators_only) {
    number = errno_number(field->root);
    if (!number) number = system_constant(field->root);
    if (field->root == "true") number = 1;
    if (field->root == "false" || field->root == "null" || field->root == "NULL") number = 0;
  }
  if (number && operand.negated) return static_cast<int64_t>(-static_cast<uint64_t>(*number));
  return number;
}

}  // namespace

// Returns the operand whose type decides how the other is read. Global variables are looked for
// last, because that is slow, and a lone name is more often a constant.
const Operand& Conditions::subject_of(const Condition& comparison) const {
  const Operand* unknown = nullptr;
  for (const bool among_globals : {false, true}) {
    for (const Operand* operand : {&comparison.left, &comparison.right}) {
      const Field* field = std::get_if<Field>(&operand->value);
      if (field == nullptr) continue;
      if (among_globals ? lookup_.is_global(*field) : lookup_.knows(field->root)) return *operand;
      if (unknown == nullptr) unknown = operand;
    }
  }
  if (unknown != nullptr) return *unknown;
  throw mistake_at(request_.text, {comparison.left.span.begin, comparison.right.span.end},
                   "a comparison needs a field");
}

Conditions::Number Conditions::fetch(const std::string& key, const Value& value, Format format) {
  const Storage storage = fetches_.add(key, value, Format::hex, 0);
  const Type& type = *value.type;
  Number result{recall(storage), type.is_signed, value.is_result};
  if (storage.shape == Storage::Shape::unavailable) return result;
  if (type.kind == Type::Kind::floating) {
    result.code += order_float(type);
    result.is_signed = true;
  } else if (format == Format::decimal || format == Format::unsigned_decimal) {
    result.is_signed = format == Format::decimal;
    result.code += step(PLAN_BITS, {.b = static_cast<unsigned>(type.size * 8),
                                    .number = result.is_signed ? 1U : 0U});
  }
  return result;
}

Conditions::Number Conditions::number(const Operand& operand, const Type& other) {
  const auto mistake = [&](const std::string& message) {
    return mistake_at(request_.text, operand.span, message);
  };
  const bool beside_float = other.kind == Type::Kind::floating;
  if (const Field* field = std::get_if<Field>(&operand.value)) {
    if (const auto named = named_constant(operand, other, lookup_.knows(field->root))) {
      return {constant(*named), other.is_signed || operand.negated};
    }
    if (!lookup_.knows(field->root) && !other.enumerators.empty() && !lookup_.is_global(*field)) {
      throw mistake(fmt::format("'{}' has no value '{}'", other.name, field->root))
          .with_remedy("the values are: " + absl::StrJoin(other.enumerators, ", ",
                                                          [](std::string* out, const auto& value) {
                                                            *out += value.first;
                                                          }));
    }
    const Value value = lookup_.find(*field);
    if (operand.negated) throw mistake("only a constant can be negated");
    const Type& type = *value.type;
    if (!type.is_scalar()) throw mistake(fmt::format("'{}' is not a number", type.name));
    if (beside_float != (type.kind == Type::Kind::floating) ||
        (beside_float && type.size != other.size)) {
      throw mistake(fmt::format("'{}' can't be compared with '{}'", type.name, other.name));
    }
    return fetch(field->key, value, field->format);
  }

  const Integer* integer = std::get_if<Integer>(&operand.value);
  if (!beside_float) {
    if (integer == nullptr) throw mistake(fmt::format("'{}' is a whole number", other.name));
    // The kernel's error pointers are written as negative numbers.
    const bool is_signed = integer->negative && other.kind != Type::Kind::pointer;
    return {step(PLAN_CONSTANT,
                 {.number = integer->negative ? -integer->magnitude : integer->magnitude}),
            is_signed};
  }
  const double real = integer != nullptr
                          ? static_cast<double>(integer->magnitude) * (integer->negative ? -1 : 1)
                          : std::get<double>(operand.value);
  const uint64_t bits = other.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(real))
                                        : std::bit_cast<uint64_t>(real);
  return {step(PLAN_CONSTANT, {.number = bits}) + order_float(other), true};
}

Conditions::Outcome Conditions::record(const Number& left, unsigned relations,
                                       const Number& right) {
  const Outcome outcome{next_outcome_++, left.on_return || right.on_return};
  if (left.is_signed) relations |= PLAN_HELD_IS_SIGNED;
  if (right.is_signed) relations |= PLAN_VALUE_IS_SIGNED;
  fetches_.code(outcome.on_return) += left.code + step(PLAN_HOLD) + right.code +
                                      step(PLAN_COMPARE, {.a = outcome.index, .b = relations});
  return outcome;
}

Conditions::Outcome Conditions::compare_text(const Field& field, const Value& value,
                                             const Operand& literal, Relation relation) {
  const auto& text = std::get<std::string>(literal.value);
  if (relation != Relation::equal && relation != Relation::not_equal &&
      relation != Relation::matches) {
    throw mistake_at(request_.text, literal.span, "strings are compared with ==, != and ~ only");
  }
  const bool is_address = value.type == untyped_word() || value.type->kind == Type::Kind::pointer;
  const Format format = is_address || value.type->sequence || value.type->kind == Type::Kind::array
                            ? Format::text
                            : field.format;
  if (!is_text(value, format)) {
    throw mistake_at(request_.text, field.span,
                     fmt::format("'{}' can't be compared with a string", value.type->name));
  }
  if (relation == Relation::matches) return match(value, format, literal);
  const Storage storage =
      fetches_.add(field.key, value, format, std::max(options_.text_limit, text.size()));
  Number difference{step(PLAN_FAIL), false, fetches_.is_final_on_return(value, format)};
  if (storage.shape == Storage::Shape::text) {
    const uint64_t at = storage.parts.at(0).at;
    difference.code = recall(storage) + step(PLAN_ADD, {.number = -text.size()});
    for (size_t done = 0; done < text.size(); done += 8) {
      const auto size = static_cast<unsigned>(std::min<size_t>(text.size() - done, 8));
      uint64_t word = 0;
      std::memcpy(&word, text.data() + done, size);
      difference.code += step(PLAN_DIFFER, {.b = size, .at = at + 8 + done, .number = word});
    }
  }
  return record(difference, relations_of(relation), {constant(0)});
}

Conditions::Outcome Conditions::match(const Value& value, Format format, const Operand& glob) {
  PlanSteps matcher;
  try {
    matcher = glob_code(std::get<std::string>(glob.value));
  } catch (const Error& error) {
    throw mistake_at(request_.text, glob.span, error.what()).with_remedy(error.remedy());
  }
  const Number matches{recall(fetches_.add_match(value, matcher)), false,
                       fetches_.is_final_on_return(value, format)};
  return record(matches, PLAN_GREATER, {constant(0)});
}

Conditions::Outcome Conditions::compare_variant(const std::string& key, const Value& value,
                                                const Operand& name, Relation relation) {
  const Field* field = std::get_if<Field>(&name.value);
  const auto& variants = value.type->variants;
  const auto variant =
      std::ranges::find(variants, field != nullptr ? field->key : "", &Type::Variant::name);
  if (variant == variants.end() ||
      (relation != Relation::equal && relation != Relation::not_equal)) {
    throw mistake_at(request_.text, name.span,
                     fmt::format("'{}' is compared with == or != and a variant", value.type->name))
        .with_remedy("the variants are: " + absl::StrJoin(member_names(*value.type), ", "));
  }
  const VariantTest test = test_for(value, *variant);
  const unsigned opposite = (PLAN_LESS | PLAN_EQUAL | PLAN_GREATER) & ~test.relations;
  return record(fetch(key + " is " + variant->name, test.number, Format::by_type),
                relation == Relation::equal ? test.relations : opposite,
                {step(PLAN_CONSTANT, {.number = test.bound})});
}

Conditions::Outcome Conditions::compare(const Condition& comparison) {
  const Operand& operand = subject_of(comparison);
  const bool left = &operand == &comparison.left;
  const auto& field = std::get<Field>(operand.value);
  const Value subject = lookup_.find(field);
  if (operand.negated)
    throw mistake_at(request_.text, operand.span, "only a constant can be negated");
  const Operand& other = left ? comparison.right : comparison.left;
  const bool is_with_text = std::holds_alternative<std::string>(other.value);
  if (comparison.relation == Relation::matches && !(left && is_with_text)) {
    throw mistake_at(request_.text, comparison.right.span, "expected a glob in quotes");
  }
  if (is_with_text) return compare_text(field, subject, other, comparison.relation);
  if (!subject.type->variants.empty())
    return compare_variant(field.key, subject, other, comparison.relation);
  if (!subject.type->is_scalar()) {
    throw mistake_at(request_.text, field.span,
                     fmt::format("'{}' is not a number", subject.type->name));
  }
  const Number fetched = fetch(field.key, subject, field.format);
  const Number against = number(other, *subject.type);
  return record(left ? fetched : against, relations_of(comparison.relation),
                left ? against : fetched);
}

void Conditions::compare_all(const Condition& condition) {
  for (const Condition& part : condition.parts) compare_all(part);
  if (condition.kind != Condition::Kind::comparison) return;
  try {
    outcomes_[&condition] = compare(condition);
  } catch (const Error& error) {
    mistakes_.emplace(condition.left.span.begin, error);
    // No step sets this outcome, so the comparison is false at this site.
    outcomes_[&condition] = {next_outcome_++, false};
  }
}

// Returns code that pushes the truth of `condition`. If `unknown` is set, it stands in for each
// outcome that only the return gives. A negation flips it, so passing true asks whether any return
// could satisfy the condition.
PlanSteps Conditions::truth(const Condition& condition, std::optional<bool> unknown) const {
  if (condition.kind == Condition::Kind::comparison) {
    const Outcome outcome = outcomes_.at(&condition);
    if (outcome.on_return && unknown) return step(PLAN_TRUTH, {.a = *unknown ? 1U : 0U});
    return step(PLAN_OUTCOME, {.a = outcome.index});
  }
  if (condition.kind == Condition::Kind::negation) {
    return truth(condition.parts[0], unknown ? std::optional(!*unknown) : std::nullopt) +
           step(PLAN_NOT);
  }
  PlanSteps code = truth(condition.parts[0], unknown);
  for (size_t i = 1; i < condition.parts.size(); ++i) {
    code += truth(condition.parts[i], unknown) +
            step(condition.kind == Condition::Kind::all ? PLAN_AND : PLAN_OR);
  }
  return code;
}

void Conditions::require(const Condition& condition) {
  compare_all(condition);
  fetches_.code(false) += truth(condition, true) + step(PLAN_REQUIRE);
  if (std::ranges::any_of(outcomes_, [](const auto& entry) { return entry.second.on_return; })) {
    fetches_.code(true) += truth(condition, std::nullopt) + step(PLAN_REQUIRE);
    decides_on_return_ = true;
  }
}

bool Conditions::require_failure(const Value& result, bool is_go) {
  const Type& type = *result.type;
  const auto pushed = [&](const Number& value, unsigned relations, int64_t bound) {
    return step(PLAN_OUTCOME,
                {.a = record(value, relations, {constant(bound), value.is_signed}).index});
  };
  PlanSteps failed;
  const auto failure = std::ranges::find_if(type.variants, [](const Type::Variant& variant) {
    return variant.name == "Err" || variant.name == "None";
  });
  if (failure != type.variants.end()) {
    const Operand name{Field{.key = failure->name}};
    failed = step(PLAN_OUTCOME, {.a = compare_variant("ret", result, name, Relation::equal).index});
  } else if (is_go) {
    // Go's last result is the error. That is an interface, whose first word is zero for nil.
    const bool several = type.name != "error" && !type.members.empty();
    Value error = several ? result.member(type.members.back()) : result;
    if (error.type->name != "error") return false;
    error = error.member({.type = void_pointer_type()});
    failed = pushed(fetch("ret.error", error, Format::by_type), PLAN_GREATER, 0);
  } else if (type.kind == Type::Kind::pointer ||
             (type.kind == Type::Kind::integer && type.is_scalar())) {
    Number value = fetch("ret", result, Format::by_type);
    if (&type == untyped_word()) {
      // Without a type the result may be an int or a long, so only its low 32 bits are tested.
      value.code += step(PLAN_BITS, {.b = 32, .number = 1});
      value.is_signed = false;
    }
    failed = value.is_signed ? pushed(value, PLAN_LESS, 0)
                             : pushed(value, PLAN_GREATER | PLAN_EQUAL, -kMaxErrno);
    if (type.kind == Type::Kind::pointer) failed += pushed(value, PLAN_EQUAL, 0) + step(PLAN_OR);
  } else {
    return false;
  }
  fetches_.code(true) += failed + step(PLAN_REQUIRE);
  decides_on_return_ = true;
  return true;
}

}  // namespace unspool::probes
