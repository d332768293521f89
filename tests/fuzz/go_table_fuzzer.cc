#include <algorithm>

#include "base/error.h"
#include "elf/go_table.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace elf = unspool::elf;
  elf::FilePtr file;
  try {
    file = elf::File::from_memory({data, size}, "input");
  } catch (const unspool::Error&) {
    return 0;
  }
  const std::optional<elf::GoTable> table = elf::GoTable::read(*file);
  if (!table) return 0;
  for (size_t i = 0; i < std::min<size_t>(table->size(), 64); ++i) {
    const elf::GoFunction function = table->function(i);
    unspool::ElfAddress next = function.entry;
    for (const elf::GoStackRun& run : table->stack_runs(function)) {
      if (run.start != next || run.end <= run.start || run.end > function.end) __builtin_trap();
      next = run.end;
    }
    table->frames_at(*file, function.entry + ((function.end - function.entry) / 2));
  }
  return 0;
}
