// Headers, notes, compressed sections, symbol tables, the dynamic section and PLT stubs.
#include "base/error.h"
#include "elf/debug_files.h"
#include "elf/dynamic.h"
#include "elf/plt.h"
#include "elf/symbol_table.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace elf = unspool::elf;
  elf::FilePtr file;
  try {
    file = elf::File::from_memory({data, size}, "input");
  } catch (const unspool::Error&) {
    return 0;
  }
  if (const elf::Section* section = file->find_section(".debug_info")) file->read(*section);
  elf::read_mini_debug_info(*file);
  elf::DynamicSection(*file).needed();
  elf::interpreter(*file);
  elf::SymbolTable::read_full(*file).find("main");
  elf::find_plt_stubs(*file, elf::SymbolTable::read_dynamic(*file));
  return 0;
}
