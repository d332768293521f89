#include "probes/sites/globals.h"

#include <absl/strings/str_replace.h>
#include <elf.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/units.h"
#include "probes/sites/object.h"
#include "probes/types/debug_info.h"
#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

// Returns a symbol's name as its source would qualify it.
std::string source_name(std::string_view symbol) {
  return absl::StrReplaceAll(symbols::display_name(symbol), {{"(anonymous namespace)::", ""}});
}

// GCC numbers the static variables of C functions, as in "calls.0".
bool is_numbered(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  return last != std::string_view::npos && last + 1 < name.size() && name[last] == '.';
}

// Returns the name without its namespaces, package, function or number.
std::string plain_name(std::string name) {
  if (is_numbered(name)) name.erase(name.rfind('.'));
  return name.substr(name.find_last_of(":.") + 1);
}

// Returns the names that mean this symbol anywhere. Go's "net/http.x" is also "http.x".
std::vector<std::string> whole_names(std::string_view symbol, const std::string& in_source) {
  return {std::string(symbol), in_source, in_source.substr(in_source.rfind('/') + 1)};
}

dwarf::Variables::Key key_of(const elf::Symbol& symbol) {
  return {symbol.address.value, symbol.type == STT_TLS};
}

}  // namespace

Globals::Globals(Object& object) : object_(object) {
  for (const elf::SymbolTable* table : object.symbol_tables()) {
    for (const elf::Symbol& symbol : *table) {
      if (symbol.type != STT_OBJECT && symbol.type != STT_TLS) continue;
      const std::string in_source = source_name(symbol.name);
      std::vector<std::string> names = whole_names(symbol.name, in_source);
      names.push_back(plain_name(in_source));
      for (std::string& name : names) {
        std::vector<const elf::Symbol*>& symbols = by_name_[std::move(name)];
        constexpr size_t kMostNamesakes = 256;
        if (symbols.size() < kMostNamesakes &&
            std::ranges::count(symbols, symbol.address, &elf::Symbol::address) == 0)
          symbols.push_back(&symbol);
      }
    }
  }
}

// Only the program's own thread-local variables are at an offset that its file tells.
std::optional<PlanSteps> Globals::thread_local_address(const elf::Symbol& symbol) const {
  const elf::File& file = *object_.file();
  const elf::Segment* block = file.find_segment(PT_TLS);
  if (block == nullptr || !symbol.is_defined() || !object_.is_executable()) return std::nullopt;
  constexpr uint64_t kArm64ControlBlock = 16;
  const uint64_t start = object_.architecture() == Architecture::x86_64
                             ? -round_up(block->memory_size, block->alignment)
                             : round_up(kArm64ControlBlock, block->alignment);
  return step(PLAN_THREAD_POINTER) + step(PLAN_ADD, {.number = start + symbol.address.value});
}

std::optional<PlanSteps> Globals::address_of(const elf::Symbol& symbol, ElfAddress probed) {
  if (symbol.type == STT_TLS) return thread_local_address(symbol);
  // The program may have its own copy of a library's variable, which is then the one in use. The
  // library reaches that through its global offset table.
  const std::vector<ElfAddress> slots = symbol.binding == STB_LOCAL
                                            ? std::vector<ElfAddress>()
                                            : object_.stubs_and_slots_of(symbol.name);
  if (!slots.empty()) {
    return address_near(object_.architecture(), probed, slots.front()) + step(PLAN_LOAD, {.b = 8});
  }
  if (!symbol.is_defined()) return std::nullopt;
  return address_near(object_.architecture(), probed, symbol.address);
}

// If there are several symbols, keeps those that the source file of the probed code defines.
std::vector<const elf::Symbol*> Globals::in_unit_of(std::vector<const elf::Symbol*> symbols,
                                                    ElfAddress probed) {
  DebugInfo* info = symbols.size() > 1 ? object_.debug_info() : nullptr;
  const auto function = info != nullptr ? info->functions().at(probed) : std::nullopt;
  if (!function) return symbols;
  std::vector<const elf::Symbol*> near = symbols;
  std::erase_if(near, [&](const elf::Symbol* symbol) {
    return !info->variables().in_unit(function->unit(), key_of(*symbol));
  });
  return near.empty() ? symbols : near;
}

// Whether the code at `probed` can refer to the symbol by its plain name.
bool Globals::is_in_scope(const elf::Symbol& symbol, ElfAddress probed) {
  const std::string name = source_name(symbol.name);
  if (!is_numbered(name)) {
    const std::string scope = name.substr(0, name.find_last_of(":.") + 1);
    const std::string function = source_name(object_.name_at(probed));
    return (function + (scope.ends_with('.') ? "." : "::")).starts_with(scope);
  }
  DebugInfo* info = object_.debug_info();
  const auto function = info != nullptr ? info->functions().at(probed) : std::nullopt;
  const auto variable =
      function ? info->variables().in_unit(function->unit(), key_of(symbol)) : std::nullopt;
  bool is_inside = false;
  if (!variable) return is_inside;
  function->origin().walk([&](const dwarf::Die& die) {
    is_inside = is_inside || die.key() == variable->origin().key();
    return die.tag() == DW_TAG_lexical_block;
  });
  return is_inside;
}

std::optional<PlanSteps> Globals::address_of_symbol(std::string_view symbol, ElfAddress probed) {
  const auto found = by_name_.find(std::string(symbol));
  if (found == by_name_.end()) return std::nullopt;
  std::vector<const elf::Symbol*> symbols = found->second;
  std::erase_if(symbols, [&](const elf::Symbol* each) { return each->name != symbol; });
  symbols = in_unit_of(symbols, probed);
  return symbols.size() == 1 ? address_of(*symbols[0], probed) : std::nullopt;
}

std::optional<Variable> Globals::find(const std::string& name, ElfAddress probed) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return std::nullopt;
  // As in the source, a variable in the probed function's own scopes hides the others.
  std::vector<const elf::Symbol*> in_scope;
  std::vector<const elf::Symbol*> elsewhere;
  for (const elf::Symbol* symbol : found->second) {
    if (std::ranges::count(whole_names(symbol->name, source_name(symbol->name)), name) > 0) {
      elsewhere.push_back(symbol);
    } else if (is_in_scope(*symbol, probed)) {
      in_scope.push_back(symbol);
    }
  }
  const auto symbols = in_unit_of(in_scope.empty() ? elsewhere : in_scope, probed);
  if (symbols.empty()) return std::nullopt;
  if (symbols.size() > 1) {
    throw Error(ErrorKind::usage, "{} global variables are called '{}'", symbols.size(), name)
        .with_remedy("give its namespace or package, or probe code in its source file");
  }

  const elf::Symbol& symbol = *symbols[0];
  const auto address = address_of(symbol, probed);
  Variable variable{.name = name,
                    .type = untyped_word(),
                    .place = address ? Place::in_memory(*address) : Place(),
                    .is_global = true};
  DebugInfo* info = symbol.is_defined() ? object_.debug_info() : nullptr;
  const auto function = info != nullptr ? info->functions().at(probed) : std::nullopt;
  auto described =
      function ? info->variables().in_unit(function->unit(), key_of(symbol)) : std::nullopt;
  if (!described && info != nullptr) described = info->variables().anywhere(key_of(symbol));
  if (described) {
    variable.type = info->types().type_of(*described);
  } else if (symbol.size < 8 && std::has_single_bit(symbol.size)) {
    variable.type = integer_type(symbol.size, true);
  }
  return variable;
}

}  // namespace unspool::probes
