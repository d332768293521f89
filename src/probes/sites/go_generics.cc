#include "probes/sites/go_generics.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "probes/types/debug_info.h"

namespace unspool::probes {
namespace {

constexpr std::string_view kPointerShape = "go.shape.*uint8";
constexpr unsigned kDictionaryIndex = 0x2906;  // An attribute of Go's own.

// Returns which of the type arguments in a name like "main.Pair[*main.Key,int]" begin with
// `prefix`.
std::vector<bool> arguments_with(std::string_view name, std::string_view prefix) {
  std::vector<bool> found;
  int depth = 0;
  for (size_t at = name.find('['); at < name.size(); ++at) {
    if (std::string_view("[({").find(name[at]) != std::string_view::npos) ++depth;
    if (std::string_view("])}").find(name[at]) != std::string_view::npos && --depth == 0) break;
    if (depth == 1 && (name[at] == ',' || found.empty()))
      found.push_back(name.substr(at + 1).starts_with(prefix));
  }
  return found;
}

// "main.First[...]" has the dictionaries "main..dict.First[...]", and "main.(*Box[...]).Put" has
// those of its type.
std::string dictionary_prefix(std::string_view function) {
  const std::string_view generic = function.substr(0, function.find('['));
  const size_t dot = generic.rfind('.');
  std::string_view base = generic.substr(dot + 1);
  if (base.starts_with("(*")) base.remove_prefix(2);
  return fmt::format("{}..dict.{}[", generic.substr(0, dot), base);
}

}  // namespace

void resolve_pointer_shapes(Object& object, const dwarf::Die& function) {
  const std::string_view name = function.name();
  if (name.find(kPointerShape) == std::string_view::npos) return;
  const std::string prefix = dictionary_prefix(name);
  const std::vector<bool> pointers = arguments_with(name, kPointerShape);
  const elf::SymbolTable& symbols = *object.symbol_tables().back();
  // A dictionary lists the descriptors of the types for one use of the function.
  std::vector<const elf::Symbol*> dictionaries;
  for (const elf::Symbol& symbol : symbols) {
    if (symbol.name.starts_with(prefix) && arguments_with(symbol.name, "*") == pointers)
      dictionaries.push_back(&symbol);
  }
  const elf::Symbol* first_descriptor = symbols.find("runtime.types");
  dwarf::Types& types = object.debug_info()->types();
  for (const dwarf::Die& alias : function.children()) {
    const auto index = alias.number(kDictionaryIndex);
    if (!index || first_descriptor == nullptr) continue;
    std::set<uint64_t> descriptors;
    for (const elf::Symbol* dictionary : dictionaries) {
      const bool has_it = *index < dictionary->size / 8;
      const Bytes word =
          has_it ? object.file()->read(dictionary->address + (*index * 8), 8) : Bytes();
      descriptors.insert(ByteReader(word).read<uint64_t>());
    }
    if (descriptors.size() != 1) continue;
    const auto real =
        types.with_go_descriptor(*descriptors.begin() - first_descriptor->address.value);
    if (real) types.substitute(alias, *real);
  }
}

}  // namespace unspool::probes
