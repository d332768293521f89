#include "probes/plans/field_lookup.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>

#include "probes/syntax/suggest.h"

namespace unspool::probes {
namespace {

constexpr size_t kMostNamesListed = 60;
constexpr std::string_view kNeedsDebugInfo =
    "build with -g or install the debug package; without debug info, use arg0, arg1, ... and a "
    "format, as in arg1/s";

std::string choices(std::string_view wanted, std::string_view what,
                    std::vector<std::string> names) {
  if (names.empty()) return fmt::format("it has no {}", what);
  Suggestions near(wanted);
  for (const std::string& name : names) near.consider(name);
  if (names.size() > kMostNamesListed) {
    const size_t more = names.size() - kMostNamesListed;
    names.resize(kMostNamesListed);
    names.push_back(fmt::format("and {} more", more));
  }
  const std::string guess = near.text_or("");
  return fmt::format("{}{}the {} are: {}", guess, guess.empty() ? "" : "\n  ", what,
                     absl::StrJoin(names, ", "));
}

std::optional<size_t> argument_number(std::string_view name) {
  if (!name.starts_with("arg")) return std::nullopt;
  size_t number = 0;
  const auto [end, error] = std::from_chars(name.begin() + 3, name.end(), number);
  return error == std::errc() && end == name.end() ? std::optional(number) : std::nullopt;
}

Value in_register(plan_register index) {
  return {.type = integer_type(8, false), .place = Place::in_register(index)};
}

Value without_reference(Value value) {
  return value.type->is_reference && value.type->pointee()->kind != Type::Kind::opaque
             ? value.pointee(0)
             : value;
}

}  // namespace

bool is_call(const Probe& probe) {
  return probe.kind == ProbeKind::kprobe || probe.kind == ProbeKind::syscall ||
         (probe.kind == ProbeKind::uprobe && probe.line == 0 && probe.offset == 0);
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
      length ? *length + step(PLAN_HOLD) + step(PLAN_CHECK_INDEX, {.number = index}) : PlanSteps();
  result.place = Place::in_memory(check + *address, index * result.type->size);
  return result;
}

Value Value::elements() const {
  const Type::Sequence sequence = type->sequence.value_or(Type::Sequence{void_pointer_type()});
  Value result = member({.type = sequence.pointer, .bit_offset = sequence.pointer_offset * 8});
  result.length = place.part(sequence.length_offset, 8).load(8, memory);
  result.is_counted = true;
  return result;
}

Value FieldLookup::of(const Variable& variable) const {
  const bool from_user = request_.probe.is_user() || request_.probe.kind == ProbeKind::syscall;
  return {.type = variable.type,
          .place = variable.place,
          .memory = from_user ? PLAN_USER_MEMORY : PLAN_ANY_MEMORY,
          .length = variable.length,
          .is_counted = variable.length.has_value()};
}

std::optional<Value> FieldLookup::find_root(const std::string& name) const {
  if (is_call(request_.probe) && (name == "ret" || name == "duration")) {
    if (name == "ret" && !signature_.result) return std::nullopt;
    Value value = name == "ret" ? of(*signature_.result) : in_register(PLAN_DURATION);
    value.is_result = true;
    return value;
  }
  // An inner scope's variable hides a parameter.
  for (const auto* variables : {&signature_.locals, &signature_.parameters}) {
    const auto found = std::ranges::find(*variables, name, &Variable::name);
    if (found != variables->end()) return of(*found);
  }
  if (const auto number = argument_number(name); number && *number < signature_.parameters.size()) {
    return of(signature_.parameters[*number]);
  }
  if (name == "pid" || name == "$pid") return in_register(PLAN_PID);
  if (name == "tid" || name == "$tid") return in_register(PLAN_TID);
  if (name == "comm" || name == "$comm") {
    return Value{.type = text_type(),
                 .place = Place::in_memory(step(PLAN_REGISTER, {.a = PLAN_COMM})),
                 .memory = PLAN_ANY_MEMORY};
  }
  return std::nullopt;
}

Error FieldLookup::mistake(Span span, const std::string& message) const {
  return mistake_at(request_.text, span, message);
}

Error FieldLookup::unknown_root(const Field& field) const {
  if (field.root == "ret" || field.root == "duration") {
    return mistake(
        field.root_span,
        is_call(request_.probe)
            ? "the function returns nothing"
            : fmt::format("only a call has a '{}', and this probe is not on one", field.root));
  }
  const Error error =
      mistake(field.root_span, fmt::format("no parameter is called '{}'", field.root));
  if (!signature_.is_typed && !argument_number(field.root)) {
    return error.with_remedy(std::string(kNeedsDebugInfo));
  }
  std::vector<std::string> names;
  for (const Variable& variable : signature_.parameters) names.push_back(variable.name);
  for (const Variable& variable : signature_.locals) names.push_back(variable.name);
  return error.with_remedy(
      choices(field.root, signature_.locals.empty() ? "parameters" : "variables", names));
}

Value FieldLookup::follow_member(Value value, const Field::Step& step) const {
  if (value.type == untyped_word()) {
    throw mistake(step.span, "members need the value's type, which is unknown")
        .with_remedy(std::string(kNeedsDebugInfo));
  }
  for (size_t hops = 0; value.type->kind == Type::Kind::pointer && hops < kMaxSteps; ++hops) {
    value = value.pointee(0);
  }
  if (value.type->kind != Type::Kind::record) {
    throw mistake(step.span,
                  fmt::format("'{}' has no members{}", value.type->name,
                              value.type->kind == Type::Kind::opaque ? " that we know of" : ""));
  }
  if (const auto member = find_member(*value.type, step.member)) return value.member(*member);
  throw mistake(step.span, fmt::format("'{}' has no member '{}'", value.type->name, step.member))
      .with_remedy(choices(step.member, "members", member_names(*value.type)));
}

Value FieldLookup::follow_index(const Value& value, const Field::Step& step) const {
  const Type& type = *value.type;
  if (type.kind == Type::Kind::array) {
    if (type.count != 0 && step.index >= type.count) {
      throw mistake(step.span, fmt::format("'{}' has only {} elements", type.name, type.count));
    }
    return value.member({.type = type.element, .bit_offset = step.index * type.element->size * 8});
  }
  if (type.sequence) return value.elements().pointee(step.index);
  if (&type == untyped_word() || (type.pointee && type.pointee()->kind != Type::Kind::opaque)) {
    return value.pointee(step.index);
  }
  throw mistake(step.span, fmt::format("'{}' has no elements that we know of", type.name));
}

Value FieldLookup::apply_format(Value value, const Field& field) const {
  if (field.format_bits != 0) {
    if (!value.type->is_scalar() || value.type->kind == Type::Kind::floating) {
      throw mistake(field.span,
                    fmt::format("a width needs an integer, not '{}'", value.type->name));
    }
    const auto code = value.load();
    return {.type = integer_type(field.format_bits / 8, field.format == Format::decimal),
            .place = code ? Place::computed(*code) : Place(),
            .is_result = value.is_result};
  }
  const Type& type = *value.type;
  const bool may_be_text =
      type.sequence || type.kind == Type::Kind::array ||
      (type.is_scalar() && type.size == 8 && type.kind != Type::Kind::floating);
  if (field.format == Format::text && !may_be_text) {
    throw mistake(field.span, fmt::format("'{}' can't be read as a string", type.name));
  }
  return value;
}

Value FieldLookup::find(const Field& field) const {
  const auto root = find_root(field.root);
  if (!root) throw unknown_root(field);
  Value value = *root;
  for (const Field::Step& step : field.steps) {
    value = without_reference(value);
    value = step.member.empty() ? follow_index(value, step) : follow_member(value, step);
  }
  return apply_format(field.format == Format::pointer ? value : without_reference(value), field);
}

}  // namespace unspool::probes
