#include "probes/types/dwarf/signatures.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "probes/types/dwarf/functions.h"

namespace unspool::probes::dwarf {
namespace {

std::vector<Die> own_parameters(const Die& function) {
  std::vector<Die> parameters;
  function.walk([&](const Die& child) {
    if (child.tag() == DW_TAG_formal_parameter) parameters.push_back(child);
    return child.tag() == DW_TAG_GNU_formal_parameter_pack;
  });
  return parameters;
}

// Returns the parameters in the order of the declaration. That order comes from the abstract
// origin, since an instance may list its parameters in any order, or leave some out.
std::vector<Die> parameters_of(const Die& instance) {
  std::vector<Die> own = own_parameters(instance);
  const Die origin = instance.origin();
  // Go lists a function's own parameters in order, and leaves the unnamed ones out of the origin.
  if (origin.key() == instance.key() ||
      (is_go(instance.unit()) && instance.tag() == DW_TAG_subprogram))
    return own;
  std::vector<Die> parameters;
  for (const Die& declared : own_parameters(origin)) {
    const auto found =
        std::ranges::find(own, declared.key(), [](const Die& die) { return die.origin().key(); });
    if (found != own.end()) {
      parameters.push_back(*found);
    } else if (declared.name() != "__in_chrg" && declared.name() != "__vtt_parm") {
      // GCC makes several functions of a constructor, and only some take those hidden parameters.
      parameters.push_back(declared);
    }
  }
  return parameters;
}

bool is_go_result(const Die& parameter) { return parameter.flag(DW_AT_variable_parameter); }

Variable variable_of(const Die& die, size_t position, Types& types) {
  const std::string_view name = die.name();
  return {
      name.empty() || name.starts_with('~') ? fmt::format("arg{}", position) : std::string(name),
      types.type_of(die)};
}

const Type* tuple_of(const std::vector<Die>& results, Types& types) {
  Type tuple{.kind = Type::Kind::record};
  for (const Die& result : results) {
    const Type* type = types.type_of(result);
    const std::string_view name = result.name();
    tuple.name += (tuple.name.empty() ? "(" : ", ") + type->name;
    tuple.members.push_back({name.empty() || name.starts_with('~')
                                 ? fmt::format("r{}", tuple.members.size())
                                 : std::string(name),
                             type, tuple.size * 8});
    tuple.size += (type->size + 7) / 8 * 8;
  }
  tuple.name += ")";
  return types.keep(std::move(tuple));
}

// Returns the position of a generic Go function's dictionary parameter, which DWARF may not list.
// The dictionary comes first, or after the receiver. A closure in a generic function takes none.
std::optional<size_t> dictionary_position(std::string_view name) {
  const size_t end = name.rfind(']');
  if (name.find("[go.shape") == std::string_view::npos || end == std::string_view::npos)
    return std::nullopt;
  const std::string_view rest = name.substr(end + 1);
  if (rest.empty()) return 0;
  return std::ranges::count(rest, '.') == 1 && !rest.starts_with(".func") ? std::optional<size_t>(1)
                                                                          : std::nullopt;
}

Signature go_signature(const Position& position, Convention convention, Types& types) {
  Signature signature{.is_go = true};
  std::vector<Die> results;
  for (const Die& parameter : parameters_of(position.function)) {
    // Some versions of Go list a result twice.
    if (!is_go_result(parameter)) {
      if (parameter.name() != ".dict")
        signature.parameters.push_back(variable_of(parameter, signature.parameters.size(), types));
    } else if (parameter.name() == "_" ||
               std::ranges::find(results, parameter.name(), &Die::name) == results.end()) {
      results.push_back(parameter);
    }
  }
  if (!results.empty())
    signature.result = {"ret",
                        results.size() == 1 ? types.type_of(results[0]) : tuple_of(results, types)};

  auto& parameters = signature.parameters;
  const auto dictionary = dictionary_position(position.function.name());
  const auto at = static_cast<ptrdiff_t>(std::min(dictionary.value_or(0), parameters.size()));
  if (dictionary) parameters.insert(parameters.begin() + at, {"", void_pointer_type()});
  assign_places(signature, convention, position.architecture, results.size() > 1);
  if (dictionary) parameters.erase(parameters.begin() + at);
  return signature;
}

Convention rust_convention(const Die& unit) {
  constexpr std::string_view kLabel = "rustc version 1.";
  constexpr unsigned kFirstKnown = 85;
  const std::string_view producer = unit.text(DW_AT_producer);
  unsigned version = 0;
  if (const size_t at = producer.find(kLabel); at != std::string_view::npos)
    std::from_chars(producer.begin() + at + kLabel.size(), producer.end(), version);
  return version >= kFirstKnown ? Convention::rust_with_enums : Convention::rust;
}

bool covers_whole(const Place& place, const Type& type) {
  uint64_t covered = 0;
  for (const Place::Piece& piece : place.part(0, type.size).pieces) covered += piece.size;
  return covered == type.size;
}

}  // namespace

Signature entry_signature(const Position& position, std::optional<Convention> convention,
                          Types& types) {
  const Die& function = position.function;
  const Die unit = function.unit();
  if (is_go(unit)) return go_signature(position, convention.value_or(Convention::go), types);

  Signature signature;
  const std::vector<Die> parameters = parameters_of(function);
  for (const Die& parameter : parameters) {
    signature.parameters.push_back(variable_of(parameter, signature.parameters.size(), types));
  }
  if (function.reference(DW_AT_type)) signature.result = {"ret", types.type_of(function)};
  // LLVM may change a function's parameters without renaming it, and then says so in
  // DW_AT_calling_convention.
  if (convention &&
      function.number(DW_AT_calling_convention).value_or(DW_CC_normal) == DW_CC_normal) {
    assign_places(signature, is_rust(unit) ? rust_convention(unit) : Convention::c,
                  position.architecture);
  }

  // LLVM's callers pass nothing for a parameter, or a piece of one, that is never used.
  const bool is_gcc = unit.text(DW_AT_producer).starts_with("GNU ");
  for (size_t i = 0; i < parameters.size(); ++i) {
    Variable& variable = signature.parameters[i];
    const Place stated = locate(parameters[i], position);
    const bool may_follow_convention = is_gcc || parameters[i].has_own(DW_AT_location);
    if (covers_whole(stated, *variable.type) || variable.place.pieces.empty() ||
        !may_follow_convention) {
      variable.place = stated;
    } else if (!is_gcc) {
      variable.place = without_absent_pieces(variable.place, parameters[i], position);
    }
  }
  return signature;
}

Signature inner_signature(const Die& instance, const Position& position, Types& types) {
  Signature signature{.is_go = is_go(instance.unit())};
  const auto located = [&](const Die& die, size_t index) {
    Variable variable = variable_of(die, index, types);
    variable.place = locate(die, position);
    return variable;
  };
  for (const Die& parameter : parameters_of(instance)) {
    if (is_go_result(parameter)) {
      signature.result = {"ret", types.type_of(parameter)};
    } else {
      signature.parameters.push_back(located(parameter, signature.parameters.size()));
    }
  }
  if (instance.reference(DW_AT_type)) signature.result = {"ret", types.type_of(instance)};

  for (const Die& scope : Functions::scopes_at(instance, position.address)) {
    if (scope.key() != instance.key() && scope.tag() != DW_TAG_lexical_block) break;
    for (const Die& child : scope.children()) {
      if (child.tag() == DW_TAG_variable && !child.name().empty())
        signature.locals.push_back(located(child, 0));
    }
  }
  std::ranges::reverse(signature.locals);
  return signature;
}

}  // namespace unspool::probes::dwarf
