#include "symbols/dwarf/function_names.h"

#include <dwarf.h>

#include "symbols/demangle.h"

namespace unspool::symbols::dwarf {
namespace {

constexpr int kMaxOrigins = 8;
constexpr int kMaxScopes = 32;

// An entry, as a position in its unit.
struct Cursor {
  OpenUnit* unit = nullptr;
  uint64_t position = 0;
};

// What an entry and those that it completes say about a function, class or namespace.
struct Declaration {
  std::string name;
  std::string linkage_name;
  uint32_t line = 0;
  OpenUnit* unit_of_file = nullptr;  // Null if no entry gives a file.
  uint64_t file = 0;                 // In that unit's table of lines.
  Cursor first;                      // The entry that stands in the scope where it was declared.
};

Cursor locate(UnitCache& cache, OpenUnit& from, Reference reference) {
  OpenUnit* unit = &from;
  if (!unit->entries().holds(reference)) {
    // A split file's units can't be read without their skeletons.
    const std::optional<uint64_t> offset =
        from.is_split() ? std::nullopt : reference.file->unit_around(reference.offset);
    unit = offset ? cache.open(*reference.file, *offset) : nullptr;
    if (unit == nullptr || unit->is_split()) return {};
  }
  return {unit, reference.offset - unit->entries().header().offset};
}

Declaration follow(UnitCache& cache, Cursor cursor) {
  Declaration found;
  for (int i = 0; i < kMaxOrigins && cursor.unit != nullptr; ++i) {
    const Unit& unit = cursor.unit->entries();
    const Entry entry = unit.entry_at(cursor.position);
    found.first = cursor;
    if (found.line == 0) found.line = static_cast<uint32_t>(entry[Field::decl_line].number);
    if (found.unit_of_file == nullptr && entry[Field::decl_file]) {
      found.unit_of_file = cursor.unit;
      found.file = entry[Field::decl_file].number;
    }
    if (found.linkage_name.empty()) found.linkage_name = unit.text(entry[Field::linkage_name]);
    if (found.name.empty() && !is_mangled(found.linkage_name)) {
      found.name = unit.text(entry[Field::name]);
    }
    const std::optional<Reference> origin = unit.reference(entry[Field::origin]);
    const bool has_place = found.line != 0 && found.unit_of_file != nullptr;
    if (!origin || (has_place && is_mangled(found.linkage_name))) break;
    cursor = locate(cache, *cursor.unit, *origin);
  }
  return found;
}

bool has_scopes(uint64_t language) {
  constexpr uint64_t kCpp17 = 0x2a;
  constexpr uint64_t kCpp20 = 0x2b;
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
         language == kCpp17 || language == kCpp20 || language == DW_LANG_Rust;
}

bool is_c(uint64_t language) {
  constexpr uint64_t kC17 = 0x2c;
  return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
         language == DW_LANG_C11 || language == kC17;
}

// GCC gives no linkage name to what is static, local or in an anonymous namespace.
std::string qualify(UnitCache& cache, const Declaration& function) {
  std::string name = function.name;
  Cursor inner = function.first;
  for (int i = 0; i < kMaxScopes; ++i) {
    const Outline::Scope* scope = inner.unit->outline().scope_around(inner.position);
    if (scope == nullptr) break;
    Declaration outer = follow(cache, {inner.unit, scope->start});
    if (is_mangled(outer.linkage_name)) return display_name(outer.linkage_name) + "::" + name;
    if (outer.name.empty() && scope->tag == DW_TAG_namespace) {
      outer.name = "(anonymous namespace)";
    } else if (outer.name.empty()) {
      outer.name = name.starts_with("operator()") ? "{lambda}" : "{unnamed type}";
    }
    name.insert(0, outer.name + "::");
    inner = outer.first;
  }
  return name;
}

}  // namespace

const FunctionName& name_function(UnitCache& cache, OpenUnit& unit, Reference function) {
  if (const FunctionName* known = unit.find_name(function)) return *known;
  Declaration found = follow(cache, locate(cache, unit, function));
  FunctionName name{.start_line = found.line};
  if (found.unit_of_file != nullptr) name.file = found.unit_of_file->lines().path(found.file);

  // After link-time optimisation only the declaring unit has the language; after dwz, only ours.
  Value language;
  if (found.first.unit != nullptr) language = found.first.unit->entries().root()[Field::language];
  if (!language) language = unit.entries().root()[Field::language];

  // In C a linkage name is an asm label, such as glibc's `__GI___libc_read`.
  if (is_mangled(found.linkage_name) || found.name.empty() ||
      (!found.linkage_name.empty() && !is_c(language.number) && !has_scopes(language.number))) {
    name.text = std::move(found.linkage_name);
    name.is_linkage_name = true;
  } else {
    name.text = has_scopes(language.number) ? qualify(cache, found) : std::move(found.name);
  }
  return unit.keep_name(function, std::move(name));
}

}  // namespace unspool::symbols::dwarf
