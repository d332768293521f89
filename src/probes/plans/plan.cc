#include "probes/plans/plan.h"

#include <algorithm>

#include "probes/plans/conditions.h"
#include "probes/plans/fetches.h"

namespace unspool::probes {
namespace {

// Without debug info we can't tell how many arguments there are. Every convention has this many
// in registers.
constexpr size_t kUntypedArgumentsShown = 6;

bool is_about_return(const Field& field) { return field.root == "ret" || field.root == "duration"; }

bool is_about_return(const Condition& condition) {
  for (const Operand* operand : {&condition.left, &condition.right}) {
    const Field* field = std::get_if<Field>(&operand->value);
    if (field != nullptr && is_about_return(*field)) return true;
  }
  return std::ranges::any_of(condition.parts,
                             [](const Condition& part) { return is_about_return(part); });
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

}  // namespace

bool mentions_return(const Request& request) {
  if (!is_call(request.probe)) return false;
  return request.probe.on_return || (request.condition && is_about_return(*request.condition)) ||
         (request.fields && std::ranges::any_of(*request.fields, [](const Field& field) {
            return is_about_return(field);
          }));
}

Plan make_plan(const Request& request, const Signature& signature, const PlanOptions& options) {
  Plan plan;
  plan.is_paired =
      is_call(request.probe) && options.can_return &&
      (mentions_return(request) || !request.fields || options.always_pair || options.errors_only);
  PlanOptions effective = options;
  effective.rereads_text = options.rereads_text && plan.is_paired;
  const FieldLookup lookup(request, signature);
  Fetches fetches(effective);

  // Conditions come first, so that a hit that is rejected costs little.
  Conditions conditions(request, lookup, effective, fetches, plan.mistakes);
  if (request.condition) conditions.require(*request.condition);
  if (options.errors_only &&
      !(plan.is_paired && signature.result &&
        conditions.require_failure(lookup.find({.root = "ret"}), signature.is_go))) {
    fetches.code(false) += step(PLAN_TRUTH) + step(PLAN_REQUIRE);
    plan.mistakes.emplace(
        0, mistake_at(request.text, {0, request.probe.text.size()},
                      "--errors needs a call that returns an integer, a pointer or a Go error"));
  }
  plan.decides_on_return = conditions.decides_on_return();
  // A condition that needs the return can't hold if the return is never seen, so reject every hit.
  if (plan.decides_on_return && !plan.is_paired)
    fetches.code(false) += step(PLAN_TRUTH) + step(PLAN_REQUIRE);

  for (const Field& field :
       request.fields ? *request.fields : every_field(signature, plan.is_paired)) {
    if (note_extra(field, request, plan)) continue;
    Column column{.key = field.key, .format = field.format};
    std::optional<Value> value;
    try {
      value = lookup.find(field);
    } catch (const Error& error) {
      plan.mistakes.emplace(field.span.begin, error);
    }
    if (value) {
      column.storage = fetches.add(field.key, *value, field.format, options.text_limit);
      column.is_result = value->is_result;
      column.is_errno = field.key == "ret" && !request.probe.is_user();
    }
    plan.columns.push_back(std::move(column));
  }

  plan.on_entry = fetches.code(false) + step(PLAN_STOP);
  plan.on_return = fetches.code(true) + step(PLAN_STOP);
  plan.entry_size = fetches.entry_size();
  plan.size = fetches.size();
  if (std::max(plan.on_entry.size(), plan.on_return.size()) > PLAN_MAX_STEPS) {
    throw Error(ErrorKind::usage, "'{}' needs more than {} steps", request.probe.text,
                static_cast<int>(PLAN_MAX_STEPS))
        .with_remedy("name fewer fields, or compare fewer strings");
  }
  return plan;
}

}  // namespace unspool::probes
