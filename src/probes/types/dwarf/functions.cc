#include "probes/types/dwarf/functions.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "symbols/demangle.h"

namespace unspool::probes::dwarf {
namespace {

struct Row {
  ElfAddress address;
  uint32_t line = 0;
  bool is_statement = false;
  bool ends_prologue = false;
  const char* file = nullptr;
};

// Reads a unit's line table, in order of address. It is local to one lookup, on the caller's
// thread.
class Rows {
 public:
  explicit Rows(const Die& unit) {
    if (dwarf_getsrclines(unit.raw(), &lines_, &size_) != 0) size_ = 0;
  }

  size_t size() const { return size_; }

  Row operator[](size_t index) const {
    Dwarf_Line* line = dwarf_onesrcline(lines_, index);
    Row row{.file = dwarf_linesrc(line, nullptr, nullptr)};
    int number = 0;
    bool ends_sequence = false;
    dwarf_lineaddr(line, &row.address.value);
    dwarf_lineno(line, &number);
    dwarf_linebeginstatement(line, &row.is_statement);
    dwarf_lineprologueend(line, &row.ends_prologue);
    dwarf_lineendsequence(line, &ends_sequence);
    row.line = static_cast<uint32_t>(number);
    row.is_statement = row.is_statement && !ends_sequence && row.file != nullptr;
    return row;
  }

 private:
  Dwarf_Lines* lines_ = nullptr;
  size_t size_ = 0;
};

bool path_ends_with(const Die& unit, const char* file, const std::string& wanted) {
  const std::string path =
      (std::filesystem::path(unit.text(DW_AT_comp_dir)) / file).lexically_normal();
  return path == wanted || path.ends_with("/" + wanted);
}

// Returns the unit's source files whose paths end in `wanted`. The strings are libdw's own, so they
// can be compared by pointer with Row::file.
std::vector<const char*> files_called(const Die& unit, const std::string& wanted) {
  std::vector<const char*> found;
  Dwarf_Files* files = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(unit.raw(), &files, &count) != 0) return found;
  const std::string_view last = std::string_view(wanted).substr(wanted.rfind('/') + 1);
  for (size_t i = 0; i < count; ++i) {
    const char* file = dwarf_filesrc(files, i, nullptr, nullptr);
    if (file != nullptr && std::string_view(file).ends_with(last) &&
        path_ends_with(unit, file, wanted))
      found.push_back(file);
  }
  return found;
}

bool may_hold_code(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
         tag == DW_TAG_inlined_subroutine || tag == DW_TAG_structure_type ||
         tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

// GCC splits a function in two and may inline the second part into the first, as if the function
// had called itself from its own declaration.
bool is_rejoined_part(const Die& copy) {
  return copy.number(DW_AT_call_line) == copy.number(DW_AT_decl_line) &&
         copy.number(DW_AT_decl_column).has_value() &&
         copy.number(DW_AT_call_column) == copy.number(DW_AT_decl_column);
}

}  // namespace

std::string symbol_of(const Die& function) {
  const std::string_view linkage = function.text(DW_AT_linkage_name);
  return !linkage.empty() ? std::string(linkage) : function.qualified_name();
}

Functions::Functions(const Reader& reader) : reader_(reader) {
  for (const Die& unit : reader.units()) add_ranges(reader.skeleton_of(unit), unit, units_);
  std::ranges::stable_sort(units_, {}, &Range::begin);
}

void Functions::add_ranges(const Die& source, const Die& die, std::vector<Range>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(source.raw(), at, &base, &begin, &end)) > 0;) {
    // Linkers give discarded code the address 0 or 1.
    if (begin > 1 && begin < end) ranges.push_back({ElfAddress(begin), ElfAddress(end), die});
  }
}

const Functions::Range* Functions::find(const std::vector<Range>& sorted, ElfAddress address) {
  const auto after = std::ranges::upper_bound(sorted, address, {}, &Range::begin);
  return after != sorted.begin() && address < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

std::optional<Die> Functions::at(ElfAddress address) {
  const Range* unit = find(units_, address);
  if (unit == nullptr) return std::nullopt;
  const auto [entry, added] = functions_.try_emplace(unit->die.key());
  std::vector<Range>& functions = entry->second;
  if (added) {
    unit->die.walk([&](const Die& die) {
      if (die.tag() == DW_TAG_subprogram) add_ranges(die, die, functions);
      return may_hold_code(die.tag());
    });
    std::ranges::stable_sort(functions, {}, &Range::begin);
  }
  const Range* function = find(functions, address);
  return function != nullptr ? std::optional(function->die) : std::nullopt;
}

std::optional<Die> Functions::defining(const std::string& name) {
  if (!definitions_) {
    definitions_.emplace();
    for (const Die& unit : reader_.units()) {
      unit.walk([&](const Die& die) {
        if (die.tag() != DW_TAG_subprogram) return may_hold_code(die.tag());
        if (die.has_own(DW_AT_low_pc) || die.has_own(DW_AT_ranges)) {
          definitions_->try_emplace(symbols::display_name(symbol_of(die)), die);
        }
        return false;
      });
    }
  }
  const auto found = definitions_->find(name);
  return found != definitions_->end() ? std::optional(found->second) : std::nullopt;
}

std::vector<Die> Functions::scopes_at(const Die& function, ElfAddress address) {
  std::vector<Die> scopes{function};
  function.walk([&](const Die& die) {
    const bool is_scope =
        die.tag() == DW_TAG_lexical_block || die.tag() == DW_TAG_inlined_subroutine;
    if (!is_scope || !die.covers(address)) return false;
    scopes.push_back(die);
    return true;
  });
  return scopes;
}

ElfAddress Functions::end_of_prologue(const Die& function, ElfAddress entry) {
  const Rows rows(function.unit());
  std::optional<ElfAddress> second;
  size_t seen = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row row = rows[i];
    if (row.address < entry) continue;
    if (!function.covers(row.address)) break;
    if (row.ends_prologue) return row.address;
    // GCC sets no prologue_end flag, and marks the end of the prologue with a second row instead.
    if (row.is_statement && ++seen == 2) second = row.address;
  }
  return second.value_or(entry);
}

std::vector<Instance> Functions::inlined_copies(std::string_view stem,
                                                absl::FunctionRef<bool(const Die&)> wanted) const {
  std::vector<Instance> copies;
  absl::flat_hash_map<const void*, bool> verdicts;
  const auto collect = [&](const Die& outer) {
    outer.walk([&](const Die& die) {
      if (die.tag() != DW_TAG_inlined_subroutine) return die.tag() == DW_TAG_lexical_block;
      const Die origin = die.origin();
      const auto [verdict, added] = verdicts.try_emplace(origin.key(), false);
      if (added) verdict->second = origin.name().starts_with(stem) && wanted(origin);
      const auto entry = verdict->second && !is_rejoined_part(die) ? die.entry() : std::nullopt;
      if (entry && outer.covers(*entry)) copies.push_back({die, outer, *entry});
      return true;
    });
  };
  for (const Die& unit : reader_.units()) {
    unit.walk([&](const Die& die) {
      if (die.tag() == DW_TAG_subprogram && die.entry() > ElfAddress(1)) collect(die);
      return may_hold_code(die.tag()) && die.tag() != DW_TAG_inlined_subroutine;
    });
  }
  return copies;
}

std::vector<Instance> Functions::at_line(std::string_view file, uint32_t line,
                                         std::optional<uint32_t>& next_line) {
  const std::string wanted = std::filesystem::path(file).lexically_normal();
  std::map<const void*, Instance> first;
  for (const Die& unit : reader_.units()) {
    const auto files = files_called(unit, wanted);
    if (files.empty()) continue;
    const Rows rows(unit);
    for (size_t i = 0; i < rows.size(); ++i) {
      const Row row = rows[i];
      if (!row.is_statement || row.line < line || std::ranges::find(files, row.file) == files.end())
        continue;
      if (row.line > line) {
        next_line = std::min(next_line.value_or(row.line), row.line);
      } else if (const auto function = at(row.address)) {
        std::vector<Die> scopes = scopes_at(*function, row.address);
        std::erase_if(scopes, [](const Die& scope) { return scope.tag() == DW_TAG_lexical_block; });
        // A line that begins with an inlined call belongs to the caller.
        while (scopes.size() > 1 && scopes.back().number(DW_AT_call_line) == line)
          scopes.pop_back();
        const Instance instance{scopes.back(), *function, row.address};
        Instance& known = first.try_emplace(instance.die.key(), instance).first->second;
        // A cold part may lie before the function's entry, but is not where the line begins.
        const auto rank = [&](ElfAddress address) {
          return std::pair(address < function->entry(), address);
        };
        if (rank(row.address) < rank(known.address)) known = instance;
      }
    }
  }
  std::vector<Instance> instances;
  for (const auto& [key, instance] : first) instances.push_back(instance);
  std::ranges::sort(instances, {}, &Instance::address);
  return instances;
}

}  // namespace unspool::probes::dwarf
