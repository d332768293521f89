#include "runtimes/v8/builtins.h"

#include <array>

#include "elf/exports.h"
#include "elf/symbol_table.h"
#include "runtimes/file_search.h"
#include "runtimes/role_map.h"

namespace unspool::runtimes::v8 {
namespace {

// Whether a builtin only passes calls on or runs bytecode. The other builtins do a function's work
// for it, as Builtins_ArrayMap and Builtins_LoadIC do.
bool is_dispatch(std::string_view builtin) {
  const bool runs_bytecode = builtin.ends_with("Handler") && !builtin.ends_with("ByHandler");
  return runs_bytecode ||
         starts_with_any(
             builtin, {"Adaptor", "Baseline", "CEntry", "CallApiCallback", "CallFunction", "Call_",
                       "Construct", "Interpreter", "JSBuiltinsConstruct", "JSConstruct", "JSEntry",
                       "JSRunMicrotasksEntry"});
}

// Every version starts with the same few bytecodes, which are for debuggers. These are their sizes
// in each of the table's three rows.
constexpr std::array<std::string_view, 3> kFirstSizes{
    "\1\1\1\1\1\2\3\4\5\5\6", "\1\1\1\1\1\3\5\7\11\7\11", "\1\1\1\1\1\5\11\15\21\13\17"};
constexpr size_t kLargestSizes = kFirstSizes.size() * 256;

// Returns the length of a row if `bytes` begin with the table, and else zero.
size_t kinds_of_bytecode(std::string_view bytes) {
  const size_t kinds = bytes.find(kFirstSizes[1]);
  const bool has_rows = kinds != std::string_view::npos && 3 * kinds <= bytes.size();
  return has_rows && bytes.substr(2 * kinds).starts_with(kFirstSizes[2]) ? kinds : 0;
}

}  // namespace

Builtins::Builtins(const elf::File& file, unwind::AddressRange range) : range_(range) {
  constexpr std::string_view kPrefix = "Builtins_";
  for (const elf::Symbol& symbol : elf::SymbolTable::read_full(file)) {
    if (range_.contains(symbol.address) && symbol.name.starts_with(kPrefix)) {
      starts_[symbol.address] =
          is_dispatch(symbol.name.substr(kPrefix.size())) ? Role::dispatch : Role::helper;
    }
  }
}

Role Builtins::role_of(ElfAddress address) const {
  if (!range_.contains(address)) return Role::unrelated;
  // In a stripped file the builtins have no names, and so nothing to show.
  const auto next = starts_.upper_bound(address);
  return next == starts_.begin() ? Role::dispatch : std::prev(next)->second;
}

// From Node.js 24 the table is not exported, so it is searched for.
Bytes find_bytecode_sizes(const elf::File& file) {
  const auto is_table = [](std::string_view bytes) { return kinds_of_bytecode(bytes) != 0; };
  Bytes sizes = search_constants(
      file, kFirstSizes[0], kLargestSizes, is_table,
      elf::find_export(file, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"));
  sizes.resize(kFirstSizes.size() * kinds_of_bytecode(as_text(sizes)));
  return sizes;
}

}  // namespace unspool::runtimes::v8
