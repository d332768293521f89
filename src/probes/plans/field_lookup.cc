#include "probes/plans/field_lookup.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "probes/syntax/suggest.h"

namespace unspool::probes {
namespace {

constexpr size_t kMostNamesListed = 60;
constexpr std::string_view kComm = "$comm";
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

Variable in_register(plan_register index) {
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

bool is_about_return(const Field& field) {
  return field.root == "ret" || field.root == "duration" || field.is_read_on_return ||
         std::ranges::any_of(field.length, is_about_return);
}

Value FieldLookup::value_of(const Root& root) const {
  const Variable& variable = root.variable;
  const bool from_user = request_.probe.is_user() || request_.probe.kind == ProbeKind::syscall;
  const bool is_comm = variable.name == kComm;
  return {.type = variable.type,
          .place = variable.place,
          .memory = from_user && !is_comm ? PLAN_USER_MEMORY : PLAN_ANY_MEMORY,
          .length = variable.length,
          .is_result = root.is_result,
          .is_counted = variable.length.has_value(),
          .meaning = variable.meaning};
}

std::optional<FieldLookup::Root> FieldLookup::find_local(const std::string& name) const {
  if (is_call(request_.probe) && name == "ret") {
    return signature_.result ? std::optional(Root{*signature_.result, true}) : std::nullopt;
  }
  if (is_call(request_.probe) && name == "duration") {
    Variable duration = in_register(PLAN_DURATION);
    duration.meaning = {Meaning::Kind::nanoseconds};
    return Root{duration, true};
  }
  // An inner scope's variable hides a parameter.
  for (const auto* variables : {&signature_.locals, &signature_.parameters}) {
    const auto found = std::ranges::find(*variables, name, &Variable::name);
    if (found != variables->end()) return Root{*found};
  }
  if (const auto number = argument_number(name); number && *number < signature_.parameters.size()) {
    return Root{signature_.parameters[*number]};
  }
  if (name == "pid" || name == "$pid") return Root{in_register(PLAN_PID)};
  if (name == "tid" || name == "$tid") return Root{in_register(PLAN_TID)};
  if (name == "comm" || name == kComm) {
    return Root{
        {std::string(kComm), text_type(), Place::in_memory(step(PLAN_REGISTER, {.a = PLAN_COMM}))}};
  }
  return std::nullopt;
}

std::optional<FieldLookup::Root> FieldLookup::find_global(const Field& field) const {
  if (!signature_.global || field.root == "ret" || field.root == "duration") return std::nullopt;
  try {
    // Go's variables are named with their package and a dot.
    if (!field.steps.empty() && !field.steps[0].member.empty()) {
      if (auto found = signature_.global(field.root + "." + field.steps[0].member))
        return Root{*std::move(found), false, 1};
    }
    auto found = signature_.global(field.root);
    return found ? std::optional(Root{*std::move(found)}) : std::nullopt;
  } catch (const Error& error) {
    throw mistake(field.root_span, error.what()).with_remedy(error.remedy());
  }
}

// Returns `pointer` as it is when the call has returned, with the length that the call wrote. What
// it points to can't be read if the call failed.
Value FieldLookup::as_filled(const Value& pointer, Variable::Output output) const {
  const auto result = find({.root = "ret"}).load();
  Value filled = fetches_.carry(pointer, false);
  if (result && pointer.length && output == Variable::Output::to_result) {
    *filled.length += step(PLAN_HOLD) + *result + step(PLAN_AT_MOST_HELD);
  } else if (pointer.length && output == Variable::Output::to_length) {
    const PlanSteps load = step(PLAN_LOAD, {.a = pointer.memory, .b = sizeof(int)});
    filled.length = fetches_.carry(*pointer.length + load) + step(PLAN_HOLD) +
                    filled.length.value() + load + step(PLAN_AT_MOST_HELD);
  }
  return filled.only_if(result ? std::optional(*result + fail_if_negative()) : std::nullopt);
}

Value FieldLookup::slice(Value value, const Value& length, const Field& field) const {
  if (length.type->kind != Type::Kind::integer || !length.type->is_scalar()) {
    throw mistake(field.length[0].span, fmt::format("'{}' is not a length", length.type->name));
  }
  if (value.type->sequence) value = value.elements();
  if (field.prefix != 0 && !value.is_counted && is_text(value, field.format)) {
    value.prefix = field.prefix;
    return value;
  }
  if (value.type->kind != Type::Kind::pointer && value.type->kind != Type::Kind::array &&
      value.type != untyped_word()) {
    throw mistake(field.span, fmt::format("'{}' is not a buffer", value.type->name));
  }
  if (value.type->kind == Type::Kind::array) {
    const auto address = value.place.address();
    value.type = void_pointer_type();
    value.place = address ? Place::computed(*address) : Place();
  }
  // Without a type the length may be an int, whose register has anything in its upper half.
  const PlanSteps narrow =
      length.type == untyped_word() ? step(PLAN_BITS, {.b = 32, .number = 1}) : PlanSteps();
  auto wanted = length.then(narrow + fail_if_negative(), integer_type(8, true)).load();
  // A buffer that knows its own length is never read past that.
  if (wanted && value.length)
    wanted = *value.length + step(PLAN_HOLD) + *wanted + step(PLAN_AT_MOST_HELD);
  if (!value.is_counted || value.length) value.length = wanted;
  value.is_counted = true;
  value.meaning = {};
  return value;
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
  const Error error = mistake(
      field.root_span, fmt::format("no parameter or global variable is called '{}'", field.root));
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
  const auto variant = std::ranges::find(value.type->variants, step.member, &Type::Variant::name);
  if (variant != value.type->variants.end()) {
    const Value fields = value.variant(*variant);
    const bool wraps_one = is_tuple(*fields.type) && fields.type->members.size() == 1;
    return wraps_one ? fields.member(fields.type->members[0]) : fields;
  }
  for (const std::string& name : {step.member, "__" + step.member}) {
    if (const auto member = find_member(*value.type, name)) return value.member(*member);
    if (!is_tuple(*value.type)) break;
  }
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
  const Type& type = *value.type;
  const auto require = [&](bool is_fine, std::string_view what) {
    if (!is_fine) throw mistake(field.span, fmt::format("'{}' can't be {}", type.name, what));
  };
  const bool is_whole_number = type.is_scalar() && type.kind != Type::Kind::floating;
  if (field.format_bits != 0) {
    if (!is_whole_number)
      throw mistake(field.span, fmt::format("a width needs an integer, not '{}'", type.name));
    return value.then({}, integer_type(field.format_bits / 8, field.format == Format::decimal));
  }
  switch (field.format) {
    case Format::by_type: break;
    case Format::descriptor:
      require(is_whole_number, "a file descriptor");
      value = value.then({}, integer_type(sizeof(int), true));
      value.meaning = {Meaning::Kind::descriptor};
      break;
    case Format::ip_address:
      require(type.size == 4 || type.size == 16, "an IP address, which has 4 or 16 bytes");
      value.meaning = {Meaning::Kind::ip_address};
      break;
    case Format::age:
      require(is_whole_number && type.size == 8, "a time in nanoseconds");
      value = value.then(step(PLAN_AGE), integer_type(8, false));
      value.meaning = {Meaning::Kind::nanoseconds};
      break;
    default:
      require(field.format != Format::text || type.sequence || type.kind == Type::Kind::array ||
                  (is_whole_number && type.size == 8),
              "read as a string");
      value.meaning = {};
  }
  return value;
}

Value FieldLookup::find(const Field& field) const {
  auto root = find_local(field.root);
  if (!root) root = find_global(field);
  if (!root) throw unknown_root(field);
  std::optional<Value> length;
  if (!field.length.empty()) length = find(field.length[0]);
  if (field.prefix != 0) {
    length = Value{integer_type(8, false),
                   Place::computed(step(PLAN_CONSTANT, {.number = field.prefix}))};
  }
  const bool on_return = field.is_read_on_return || (length && length->is_result);
  if (on_return && !is_call(request_.probe)) {
    throw mistake(field.span, "only a call returns, and this probe is not on one");
  }

  Value value = value_of(*root);
  const Variable::Output output = root->variable.output;
  const bool shows_contents =
      (field.format == Format::by_type || field.format == Format::text) &&
      (is_text(value, field.format) || value.meaning.kind != Meaning::Kind::none);
  if (output != Variable::Output::none && (shows_contents || !field.steps.empty() || length)) {
    value = as_filled(value, output);
  } else if (on_return && root->variable.name != kComm) {
    value = fetches_.carry(value, root->variable.is_global);
  }
  for (const Field::Step& step : std::span(field.steps).subspan(root->steps)) {
    value = without_reference(value);
    value = step.member.empty() ? follow_index(value, step) : follow_member(value, step);
  }
  if (field.format != Format::pointer) value = without_reference(value);
  if (length) {
    value = slice(value, value.is_result ? fetches_.carry(*length, false) : *length, field);
  }
  return apply_format(value, field);
}

}  // namespace unspool::probes
