#include "probes/types/dwarf/die.h"

#include <cstdlib>

namespace unspool::probes::dwarf {
namespace {

constexpr int kMaxDepth = 256;
constexpr int kMaxOrigins = 8;

}  // namespace

std::string Die::qualified_name() const {
  const Die declared = origin().reference(DW_AT_specification).value_or(origin());
  std::string result(name());
  Dwarf_Die* scopes = nullptr;
  const int count = dwarf_getscopes_die(declared.raw(), &scopes);
  for (int i = 1; i + 1 < count; ++i) {
    const std::string_view scope = Die(scopes[i]).name();
    result.insert(0, std::string(scope.empty() ? "(anonymous namespace)" : scope) + "::");
  }
  if (count > 0) std::free(scopes);
  return result;
}

std::optional<Dwarf_Attribute> Die::attribute(unsigned name) const {
  Dwarf_Attribute found;
  return dwarf_attr_integrate(&raw_, name, &found) != nullptr ? std::optional(found) : std::nullopt;
}

std::optional<Dwarf_Attribute> Die::own_attribute(unsigned name) const {
  Dwarf_Attribute found;
  return dwarf_attr(&raw_, name, &found) != nullptr ? std::optional(found) : std::nullopt;
}

std::string_view Die::text(unsigned name) const {
  auto found = attribute(name);
  const char* string = found ? dwarf_formstring(&*found) : nullptr;
  return string != nullptr ? string : "";
}

std::optional<uint64_t> Die::number(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Word value = 0;
  return found && dwarf_formudata(&*found, &value) == 0 ? std::optional<uint64_t>(value)
                                                        : std::nullopt;
}

bool Die::flag(unsigned name) const {
  auto found = attribute(name);
  bool value = false;
  return found && dwarf_formflag(&*found, &value) == 0 && value;
}

std::optional<Die> Die::reference(unsigned name) const {
  auto found = attribute(name);
  Dwarf_Die target;
  return found && dwarf_formref_die(&*found, &target) != nullptr ? std::optional(Die(target))
                                                                 : std::nullopt;
}

Die Die::origin() const {
  Die result = *this;
  for (int i = 0; i < kMaxOrigins && result.has_own(DW_AT_abstract_origin); ++i) {
    result = result.reference(DW_AT_abstract_origin).value_or(result);
  }
  return result;
}

Die Die::unit() const {
  Dwarf_Die result;
  return dwarf_diecu(&raw_, &result, nullptr, nullptr) != nullptr ? Die(result) : *this;
}

std::vector<Die> Die::children() const {
  std::vector<Die> list;
  walk([&](const Die& child) {
    list.push_back(child);
    return false;
  });
  return list;
}

void Die::walk(absl::FunctionRef<bool(const Die&)> visit, int depth) const {
  Dwarf_Die child;
  if (depth > kMaxDepth || dwarf_child(&raw_, &child) != 0) return;
  do {
    if (const Die die(child); visit(die)) die.walk(visit, depth + 1);
  } while (dwarf_siblingof(&child, &child) == 0);
}

std::optional<ElfAddress> Die::entry() const {
  Dwarf_Addr start = 0;
  Dwarf_Addr base = 0;
  Dwarf_Addr end = 0;
  if (dwarf_entrypc(&raw_, &start) != 0 && dwarf_ranges(&raw_, 0, &base, &start, &end) <= 0)
    return std::nullopt;
  return ElfAddress(start);
}

}  // namespace unspool::probes::dwarf
