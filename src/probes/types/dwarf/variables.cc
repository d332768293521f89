#include "probes/types/dwarf/variables.h"

namespace unspool::probes::dwarf {
namespace {

std::optional<Variables::Key> key_of(const Die& variable) {
  auto location = variable.own_attribute(DW_AT_location);
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (!location || dwarf_getlocation(&*location, &operations, &count) != 0 || count == 0)
    return std::nullopt;
  const bool is_thread_local = count == 2 && (operations[1].atom == DW_OP_form_tls_address ||
                                              operations[1].atom == DW_OP_GNU_push_tls_address);
  const uint8_t atom = operations[0].atom;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = operations[0].number;
  if (count == 1 && (atom == DW_OP_addrx || atom == DW_OP_GNU_addr_index)) {
    if (dwarf_getlocation_attr(&*location, operations, &indexed) != 0 ||
        dwarf_formaddr(&indexed, &address) != 0)
      return std::nullopt;
  } else if (!is_thread_local && (count != 1 || atom != DW_OP_addr)) {
    return std::nullopt;
  }
  return Variables::Key(address, is_thread_local);
}

}  // namespace

std::optional<Die> Variables::in_unit(const Die& unit, Key key) {
  const auto [entry, is_new] = by_unit_.try_emplace(unit.key());
  auto& variables = entry->second;
  if (is_new) {
    unit.walk([&](const Die& die) {
      const int tag = die.tag();
      if (const auto found = tag == DW_TAG_variable ? key_of(die) : std::nullopt)
        variables.try_emplace(*found, die);
      return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
    });
  }
  const auto found = variables.find(key);
  return found != variables.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Die> Variables::anywhere(Key key) {
  for (const Die& unit : reader_.units()) {
    if (auto found = in_unit(unit, key)) return found;
  }
  return std::nullopt;
}

}  // namespace unspool::probes::dwarf
