#include "probes/sites/globals.h"

#include <elf.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "probes/sites/object.h"
#include "probes/types/debug_info.h"
#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

// Returns the names that a user may write for a symbol: "shop::total" and "total", "http.x" for
// Go's "net/http.x", and "calls" for the statics that compilers call "calls.0" and "main.calls".
std::vector<std::string> names_for(std::string_view symbol) {
  std::string name = symbols::display_name(symbol);
  const size_t last_part = name.rfind('.');
  if (last_part != std::string::npos &&
      name.find_first_not_of("0123456789", last_part + 1) == std::string::npos)
    name.erase(last_part);
  std::vector<std::string> names{std::string(symbol), name, name.substr(name.rfind('/') + 1),
                                 name.substr(name.find_last_of(":.") + 1)};
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

dwarf::Variables::Key key_of(const elf::Symbol& symbol) {
  return {symbol.address.value, symbol.type == STT_TLS};
}

uint64_t rounded_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

}  // namespace

Globals::Globals(Object& object) : object_(object) {
  for (const elf::SymbolTable* table : object.symbol_tables()) {
    for (const elf::Symbol& symbol : *table) {
      if (symbol.type != STT_OBJECT && symbol.type != STT_TLS) continue;
      for (std::string& name : names_for(symbol.name)) {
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
  const uint64_t alignment = std::max<uint64_t>(block->alignment, 1);
  constexpr uint64_t kArm64ControlBlock = 16;
  const uint64_t start = object_.architecture() == Architecture::x86_64
                             ? -rounded_up(block->memory_size, alignment)
                             : rounded_up(kArm64ControlBlock, alignment);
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
  std::vector<const elf::Symbol*> symbols = in_unit_of(found->second, probed);
  const auto is_other = [&](const elf::Symbol* each) {
    return each->name != name && symbols::display_name(each->name) != name;
  };
  if (!std::ranges::all_of(symbols, is_other)) std::erase_if(symbols, is_other);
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
