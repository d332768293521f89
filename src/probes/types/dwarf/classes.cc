#include "probes/types/dwarf/classes.h"

namespace unspool::probes::dwarf {
namespace {

std::string_view without_template_arguments(std::string_view name) {
  return name.substr(0, name.find('<'));
}

// Whether the constructor's only parameter besides `this` is a reference to the class `owner`.
bool copies_or_moves(const Die& constructor, const Die& owner) {
  std::vector<Die> parameters = constructor.children();
  std::erase_if(parameters, [](const Die& child) {
    return child.tag() != DW_TAG_formal_parameter || child.flag(DW_AT_artificial);
  });
  auto type = parameters.size() == 1 ? parameters[0].reference(DW_AT_type) : std::nullopt;
  if (!type ||
      (type->tag() != DW_TAG_reference_type && type->tag() != DW_TAG_rvalue_reference_type))
    return false;
  type = type->reference(DW_AT_type);
  Dwarf_Die peeled;
  return type && dwarf_peel_type(type->raw(), &peeled) == 0 && Die(peeled).name() == owner.name();
}

}  // namespace

std::optional<bool> is_passed_by_address(const Die& die, const Type& converted) {
  if (const auto stated = die.number(DW_AT_calling_convention))
    return *stated == DW_CC_pass_by_reference;
  bool has_deleted = false;
  bool has_usable = false;
  for (const Die& child : die.children()) {
    if (child.number(DW_AT_virtuality).value_or(DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
      return true;
    if (child.tag() != DW_TAG_subprogram || child.flag(DW_AT_artificial)) continue;
    const bool is_destructor = child.name().starts_with('~');
    if (!is_destructor &&
        (child.name() != without_template_arguments(die.name()) || !copies_or_moves(child, die)))
      continue;
    const bool deleted = child.flag(DW_AT_deleted);
    if (!deleted && child.number(DW_AT_defaulted) != DW_DEFAULTED_in_class) return true;
    if (!is_destructor) (deleted ? has_deleted : has_usable) = true;
  }
  if (has_deleted && !has_usable) return true;
  std::optional<bool> result = false;
  for (const Type::Member& member : converted.members) {
    if (member.type->is_passed_by_address == true) return true;
    if (!member.type->is_passed_by_address) result.reset();
  }
  return result;
}

}  // namespace unspool::probes::dwarf
