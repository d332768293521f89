#include "symbols/folding.h"

#include <absl/strings/ascii.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/units.h"
#include "symbols/demangle.h"

namespace unspool::symbols {
namespace {

// C libraries give a function more names by weak symbols, by old versions, by reserved names such
// as `__libc_malloc`, and by prefixes as in `je_malloc`.
bool is_deliberate_alias(const elf::Symbol& symbol, std::span<const elf::Symbol* const> others) {
  if (is_mangled(symbol.name)) return false;
  const auto is_its_ending = [&](const elf::Symbol* other) {
    const size_t prefix = symbol.name.size() - other->name.size();
    return prefix > 0 && prefix <= 4 && symbol.name.ends_with(other->name) &&
           symbol.name[prefix - 1] == '_';
  };
  return symbol.binding == STB_WEAK || symbol.is_old_version || symbol.name.starts_with('_') ||
         std::ranges::any_of(others, is_its_ending);
}

// A '<' that follows no name opens Rust's `<Type as Trait>`, which is part of the function's own.
std::string without_type_arguments(std::string_view name) {
  std::string plain;
  size_t depth = 0;
  for (const char c : name) {
    const bool follows_name =
        !plain.empty() &&
        (absl::ascii_isalnum(plain.back()) || plain.back() == '_' || plain.back() == ':') &&
        !plain.ends_with("operator");
    if (c == '<' && (depth > 0 || follows_name)) {
      ++depth;
    } else if (depth == 0) {
      plain += c;
    } else if (c == '>') {
      --depth;
    }
  }
  return plain;
}

bool has_mark_of_folding_linker(const elf::File& file) {
  if (file.find_section(".note.gnu.gold-version") != nullptr) return true;
  const elf::Section* section = file.find_section(".comment");
  const Bytes comment = section != nullptr && section->size <= kMiB ? file.read(*section) : Bytes();
  return as_text(comment).find("LLD") != std::string_view::npos ||
         as_text(comment).find("mold") != std::string_view::npos;
}

}  // namespace

bool linker_can_fold(const elf::File& file, const elf::File* debug_file) {
  return has_mark_of_folding_linker(file) ||
         (debug_file != nullptr && has_mark_of_folding_linker(*debug_file));
}

std::vector<const elf::Symbol*> folded_functions(std::span<const elf::Symbol* const> symbols,
                                                 bool linker_can_fold) {
  const auto has_mangled_name = [](const elf::Symbol* symbol) { return is_mangled(symbol->name); };
  // Compilers fold C++ and Rust functions too. But allocators alias `operator new` to their own.
  if (symbols.size() < 2 || (!linker_can_fold && !std::ranges::all_of(symbols, has_mangled_name))) {
    return {};
  }
  std::map<std::string, const elf::Symbol*> by_name;
  for (const elf::Symbol* symbol : symbols) {
    if (symbol->type != STT_FUNC || symbol->size == 0 || is_deliberate_alias(*symbol, symbols)) {
      continue;
    }
    by_name.try_emplace(display_name(symbol->name), symbol);
  }
  std::vector<const elf::Symbol*> functions;
  if (by_name.size() < 2) return functions;
  functions.reserve(by_name.size());
  for (const auto& [name, symbol] : by_name) functions.push_back(symbol);
  return functions;
}

bool are_instances_of_one(std::span<const std::string> names) {
  return std::ranges::adjacent_find(names, std::not_equal_to(), without_type_arguments) ==
         names.end();
}

std::string any_of_names(std::span<const std::string> names) {
  // A large program may have thousands of functions that only return.
  constexpr size_t kMostShown = 16;
  const size_t shown = std::min(names.size(), kMostShown);
  std::string text = fmt::format("{}", fmt::join(names.first(shown), " or "));
  if (shown < names.size()) text += fmt::format(" or {} more", names.size() - shown);
  return text;
}

}  // namespace unspool::symbols
