#include "probes/plans/plan.h"

#include <algorithm>

#include "bpf/probe_abi.h"
#include "probes/plans/conditions.h"
#include "probes/plans/fetches.h"
#include "probes/plans/summary_key.h"

namespace unspool::probes {
namespace {

// Without debug info we can't tell how many arguments there are. Every convention has this many
// in registers.
constexpr size_t kUntypedArgumentsShown = 6;

bool needs_return(const Condition& condition) {
  for (const Operand* operand : {&condition.left, &condition.right}) {
    const Field* field = std::get_if<Field>(&operand->value);
    if (field != nullptr && is_about_return(*field)) return true;
  }
  return std::ranges::any_of(condition.parts, needs_return);
}

// Returns the 50 ms of "duration > 50ms" or "50ms <= duration", and otherwise UINT64_MAX.
uint64_t least_duration(const Condition& comparison) {
  using enum Relation;
  const bool is_reversed = comparison.relation == less || comparison.relation == less_or_equal;
  const auto* field = std::get_if<Field>(&(is_reversed ? comparison.right : comparison.left).value);
  const auto* bound =
      std::get_if<Integer>(&(is_reversed ? comparison.left : comparison.right).value);
  const bool is_least =
      is_reversed || comparison.relation == greater || comparison.relation == greater_or_equal;
  return is_least && field != nullptr && field->root == "duration" && bound != nullptr
             ? bound->magnitude
             : UINT64_MAX;
}

// `is_required` says that the whole condition is false if this part is. A part of that kind which
// needs no return has then held, or the entry would have rejected the call.
uint64_t sure_after(const Condition& condition, bool is_required) {
  if (!needs_return(condition)) return is_required ? 0 : UINT64_MAX;
  if (condition.kind == Condition::Kind::comparison) return least_duration(condition);
  if (condition.kind == Condition::Kind::negation) return UINT64_MAX;
  const bool needs_all = condition.kind == Condition::Kind::all;
  std::vector<uint64_t> times;
  times.reserve(condition.parts.size());
  for (const Condition& part : condition.parts)
    times.push_back(sure_after(part, is_required && needs_all));
  return needs_all ? std::ranges::max(times) : std::ranges::min(times);
}

std::vector<Field> every_field(const Signature& signature, bool with_result) {
  std::vector<Field> fields;
  const size_t count = std::min(signature.parameters.size(),
                                signature.is_typed ? kMaxFields : kUntypedArgumentsShown);
  for (size_t i = 0; i < count; ++i) {
    const std::string position = fmt::format("arg{}", i);
    const std::string& name = signature.parameters[i].name;
    const bool taken = (with_result && name == "ret") ||
                       std::ranges::find(fields, name, &Field::key) != fields.end();
    fields.push_back({.key = taken ? position : name, .root = position});
  }
  if (with_result && signature.result) fields.push_back({.key = "ret", .root = "ret"});
  return fields;
}

// If `field` asks for the stack, the branch records or the duration rather than for a fetched
// value, sets that flag in `plan` and returns true.
bool note_extra(const Field& field, const Request& request, Plan& plan) {
  if (!field.steps.empty()) return false;
  if (field.root == "stack") return plan.shows_stack = true;
  if (field.root == "lbr") return plan.shows_branches = true;
  if (field.root == "duration" && is_call(request.probe)) return plan.shows_duration = true;
  return false;
}

size_t steps_to_run(const PlanSteps& code) {
  return code.size() -
         static_cast<size_t>(std::ranges::count(code, PLAN_TABLE, &plan_step::operation));
}

// Compiles one request for one site. It lives for one call of make_plan, on the caller's thread.
class Compiler {
 public:
  Compiler(const Request& request, const Signature& signature, const PlanOptions& options)
      : request_(request),
        signature_(signature),
        options_(options),
        fetches_(options, request.amounts.has_value()),
        lookup_(request, signature, fetches_) {}

  Plan compile() && {
    const bool can_pair = is_call(request_.probe) && options_.can_return;
    plan_.is_paired = can_pair && (mentions_return(request_) || !request_.fields ||
                                   options_.always_pair || options_.errors_only);
    // Conditions come first, so that a hit that is rejected costs little.
    add_conditions();
    for (const Field& field :
         request_.fields ? *request_.fields : every_field(signature_, plan_.is_paired)) {
      if (!note_extra(field, request_, plan_)) add_column(field);
    }
    // Details come last, because they may be left out for want of room.
    for (const auto& [index, value] : meant_)
      plan_.columns[index].detail = fetches_.add_detail(value);
    if (request_.amounts) add_amounts(*request_.amounts);

    // A field may turn out to need the return, as the buffer of a read does.
    if (can_pair && !plan_.is_paired) {
      plan_.reread_values = fetches_.has_results() ? 0 : fetches_.reread_values();
      plan_.is_paired = fetches_.has_results() || plan_.reread_values != 0;
    }
    // A condition that needs the return can't hold if the return is never seen.
    if (plan_.decides_on_return && !plan_.is_paired) reject_every_hit();
    if (request_.amounts) fetches_.code(plan_.is_paired) += key_code(plan_.columns);
    return finish();
  }

 private:
  void reject_every_hit() { fetches_.code(false) += step(PLAN_TRUTH) + step(PLAN_REQUIRE); }

  void add_conditions() {
    Conditions conditions(request_, lookup_, options_, fetches_, plan_.mistakes);
    if (request_.condition) conditions.require(*request_.condition);
    if (options_.errors_only &&
        !(plan_.is_paired && signature_.result &&
          conditions.require_failure(lookup_.find({.root = "ret"}), signature_.is_go))) {
      reject_every_hit();
      plan_.mistakes.emplace(
          0, mistake_at(request_.text, {0, request_.probe.text.size()},
                        "--errors needs a call that returns an integer, a pointer, a Go error, or "
                        "a Rust Result or Option"));
    }
    plan_.decides_on_return = conditions.decides_on_return();
  }

  std::optional<Value> try_to_find(const Field& field) {
    try {
      return lookup_.find(field);
    } catch (const Error& error) {
      plan_.mistakes.emplace(field.span.begin, error);
      return std::nullopt;
    }
  }

  void add_column(const Field& field) {
    Column& column = plan_.columns.emplace_back(Column{.key = field.key, .format = field.format});
    auto value = try_to_find(field);
    if (!value) return;
    column.meaning = value->meaning;
    if (column.meaning.kind != Meaning::Kind::none) column.format = Format::by_type;
    meant_.emplace_back(plan_.columns.size() - 1, *value);
    // The pointer to a call's output is known from the entry on, and even if the call fails.
    Field raw = field;
    raw.format = column.meaning.is_behind_pointer() ? Format::pointer : column.format;
    if (column.meaning.is_behind_pointer()) value = lookup_.find(raw);
    column.storage = fetches_.add(field.key, *value, raw.format, options_.text_limit);
    column.is_result = value->is_result;
    column.is_errno = field.key == "ret" && !request_.probe.is_user();
  }

  Amount add_amount(const Field& field, unsigned index) {
    const auto value = try_to_find(field);
    if (!value) return {};
    const Type& type = *value->type;
    if (!type.is_scalar() || type.kind == Type::Kind::floating || is_text(*value, field.format)) {
      plan_.mistakes.emplace(field.span.begin,
                             mistake_at(request_.text, field.span,
                                        fmt::format("'{}' is not a whole number", type.name)));
      return {};
    }
    const bool is_signed = field.format == Format::decimal ||
                           (type.is_signed && field.format != Format::unsigned_decimal);
    const auto bits = static_cast<unsigned>(type.size * 8);
    const PlanSteps extend = is_signed == type.is_signed
                                 ? PlanSteps()
                                 : step(PLAN_BITS, {.b = bits, .number = is_signed ? 1U : 0U});
    fetches_.add_amount(value->then(extend, integer_type(8, is_signed)), index);
    return {is_signed, value->meaning.kind == Meaning::Kind::nanoseconds};
  }

  void add_amounts(const Amounts& amounts) {
    if (amounts.summed) plan_.summed = add_amount(*amounts.summed, abi::SUMMED_VALUE);
    if (amounts.measured) {
      plan_.measured = add_amount(*amounts.measured, abi::MEASURED_VALUE);
    } else if (options_.always_pair && plan_.is_paired) {
      plan_.measured = Amount{.is_time = true};
      plan_.measures_duration = true;
    }
  }

  Plan finish() {
    plan_.on_entry = fetches_.code(false) + step(PLAN_STOP);
    plan_.on_return = fetches_.code(true) + step(PLAN_STOP);
    plan_.entry_size = fetches_.entry_size();
    plan_.size = fetches_.size();
    if (std::max(steps_to_run(plan_.on_entry), steps_to_run(plan_.on_return)) > PLAN_MAX_STEPS) {
      throw Error(ErrorKind::usage, "'{}' needs more than {} steps", request_.probe.text,
                  static_cast<int>(PLAN_MAX_STEPS))
          .with_remedy("name fewer fields, or compare fewer strings");
    }
    return std::move(plan_);
  }

  const Request& request_;
  const Signature& signature_;
  const PlanOptions& options_;
  Fetches fetches_;
  FieldLookup lookup_;
  Plan plan_;
  std::vector<std::pair<size_t, Value>> meant_;  // Each column's index, and its value.
};

}  // namespace

bool mentions_return(const Request& request) {
  if (!is_call(request.probe)) return false;
  std::vector<Field> fields = request.fields.value_or(std::vector<Field>());
  if (request.amounts && request.amounts->summed) fields.push_back(*request.amounts->summed);
  if (request.amounts && request.amounts->measured) fields.push_back(*request.amounts->measured);
  return request.probe.on_return || (request.condition && needs_return(*request.condition)) ||
         std::ranges::any_of(fields, is_about_return);
}

uint64_t sure_after(const Request& request) {
  // An output, such as the buffer of a read, needs the return too, though its name does not show
  // it.
  const bool may_have_outputs = request.probe.kind == ProbeKind::syscall;
  if (!request.condition || !needs_return(*request.condition)) return UINT64_MAX;
  return sure_after(*request.condition, !may_have_outputs);
}

Plan make_plan(const Request& request, const Signature& signature, const PlanOptions& options) {
  return Compiler(request, signature, options).compile();
}

}  // namespace unspool::probes
