// BOLT's .fdata, in its form for samples without branch records.

#include <absl/strings/str_replace.h>
#include <elf.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "code/binaries.h"
#include "code/compilers/programs.h"
#include "elf/symbol_table.h"

namespace unspool::code {
namespace {

struct NamedFunction {
  ElfAddress end;
  std::string name;
};

// BOLT calls a local symbol "NAME/N", where N counts those of that name in order of address.
std::map<ElfAddress, NamedFunction> name_functions(const elf::SymbolTable& table) {
  std::vector<const elf::Symbol*> symbols;
  for (const elf::Symbol& symbol : table) {
    if (symbol.is_defined() && symbol.section != SHN_ABS) symbols.push_back(&symbol);
  }
  std::ranges::stable_sort(symbols, {}, &elf::Symbol::address);
  std::map<ElfAddress, NamedFunction> functions;
  absl::flat_hash_map<std::string_view, uint32_t> locals;
  for (const elf::Symbol* symbol : symbols) {
    const uint32_t number = symbol->binding == STB_LOCAL ? ++locals[symbol->name] : 0;
    if (!symbol->is_function() || symbol->size == 0) continue;
    std::string name = absl::StrReplaceAll(printable(symbol->name), {{"\\", "\\\\"}, {" ", "\\ "}});
    if (number != 0) name += fmt::format("/{}", number);
    functions.try_emplace(symbol->address, symbol->address + symbol->size, std::move(name));
  }
  return functions;
}

std::string rows_of(const Program& program, const Binary& binary, symbols::Symbolizer& symbolizer) {
  elf::SymbolTable table = elf::SymbolTable::read_full(*binary.file);
  const elf::FilePtr debug_file = table.empty() ? symbolizer.debug_file(binary.file) : nullptr;
  if (debug_file) table = elf::SymbolTable::read_full(*debug_file);
  const std::map<ElfAddress, NamedFunction> functions = name_functions(table);
  std::string text;
  for (const auto& [recorded, count] : program.counts) {
    const ElfAddress address = binary.address_of(recorded);
    auto function = functions.upper_bound(address);
    if (count == 0 || function == functions.begin() || address >= (--function)->second.end)
      continue;
    text += fmt::format("1 {} {:x} {}\n", function->second.name, address - function->first, count);
  }
  if (text.empty()) {
    throw Error(ErrorKind::bad_input, "{} has no symbols for its samples",
                printable(binary.object.path))
        .with_remedy("put the file that it was stripped from in a --debug-dir");
  }
  return text;
}

}  // namespace

void write_bolt_profile(const Feedback& feedback, const formats::ByteSink& sink) {
  Binaries binaries(feedback.options.debug_folders, feedback.log);
  const Occasion occasion(feedback.profile);
  std::string rows;
  use_first_fit(feedback, candidate_programs(feedback), "BOLT", [&](const Program& program) {
    const Binary binary = binaries.find(feedback.profile.objects[program.object], occasion);
    rows = rows_of(program, binary, binaries.symbolizer());
  });
  sink("no_lbr cpu-clock\n" + rows);
}

}  // namespace unspool::code
