#include "runtimes/programs.h"

#include <elf.h>

#include <algorithm>

namespace unspool::runtimes {
namespace {

// Finds the word in which the loader leaves the address of its list of objects. Only executables
// have that word.
std::optional<ElfAddress> find_debug_entry(const elf::File& file) {
  constexpr uint64_t kMostEntries = 1024;
  const elf::Segment* dynamic = file.find_segment(PT_DYNAMIC);
  if (dynamic == nullptr) return std::nullopt;
  const auto entries = file.read_array<Elf64_Dyn>(
      dynamic->offset, std::min(dynamic->file_size / sizeof(Elf64_Dyn), kMostEntries));
  const auto found = std::ranges::find(entries, DT_DEBUG, &Elf64_Dyn::d_tag);
  if (found == entries.end()) return std::nullopt;
  const auto index = static_cast<uint64_t>(found - entries.begin());
  return dynamic->address + ((index * sizeof(Elf64_Dyn)) + offsetof(Elf64_Dyn, d_un));
}

}  // namespace

std::optional<Program> describe_program(const elf::File& executable, const elf::File& holder,
                                        const abi::runtime& runtime) {
  if (!executable.is_64_bit()) return std::nullopt;
  const std::optional<ElfAddress> debug_entry = find_debug_entry(executable);
  if (!debug_entry && executable.type() != ET_EXEC) return std::nullopt;

  // This is how exec works out the start_code and end_code of the new address space.
  uint64_t code_start = UINT64_MAX;
  uint64_t code_end = 0;
  for (const elf::Segment& segment : executable.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    code_start = std::min(code_start, segment.address.value);
    code_end = std::max(code_end, segment.address.value + segment.file_size);
  }
  Program program{.key = {executable.size(), code_end - code_start},
                  .value = {.runtime = runtime, .code_start = code_start}};
  if (&holder == &executable) return program;

  const elf::Segment* dynamic = holder.find_segment(PT_DYNAMIC);
  if (!debug_entry || dynamic == nullptr) return std::nullopt;
  program.value.debug_entry = debug_entry->value;
  program.value.library_dynamic_section = dynamic->address.value;
  return program;
}

}  // namespace unspool::runtimes
