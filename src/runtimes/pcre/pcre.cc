#include "bpf/runtimes/pcre.h"

#include "elf/dynamic.h"
#include "elf/exports.h"
#include "elf/symbol_table.h"
#include "runtimes/interpreter.h"

// PCRE2's JIT, as PHP uses it. Many other programs load that library but compile nothing with it,
// and may have other JITs, so they are left alone.
namespace unspool::runtimes::pcre {
namespace {

// Returns the address of the word in which the loader puts the address of a function, or zero.
uint64_t find_import(const elf::File& file, std::string_view name) {
  const elf::DynamicSection dynamic(file);
  const elf::SymbolTable symbols = elf::SymbolTable::read_dynamic(file);
  // A call goes through the second table only in a file that was built without a PLT.
  for (const auto& [table, size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& relocation :
         elf::read_relocations(file, dynamic, table, size, 64 << 20)) {
      const size_t index = ELF64_R_SYM(relocation.r_info);
      if (index < symbols.symbols().size() && symbols.symbols()[index].name == name)
        return relocation.r_offset;
    }
  }
  return 0;
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  if (!UNSPOOL_X86 || !elf::find_export(file, "pcre_get_compiled_regex_cache")) return nullptr;
  abi::pcre_layout layout{
      .matcher = elf::find_export(file, "php_pcre2_jit_match").value_or(ElfAddress()).value};
  if (layout.matcher == 0) layout.matcher_pointer = find_import(file, "pcre2_jit_match_8");
  if (layout.matcher == 0 && layout.matcher_pointer == 0) return nullptr;
  return make_runtime({
      .layout = Layout::of(layout, true),
      .is_own_code = [](const process::Mapping& mapping) { return !mapping.is_shared_memory; },
      .own_code_name = "(regular expression)",
  });
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::pcre
