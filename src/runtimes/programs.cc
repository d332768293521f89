#include "runtimes/programs.h"

#include <elf.h>

#include <algorithm>

namespace unspool::runtimes {
namespace {

// The word in which the loader leaves the address of its list of objects. Libraries have none.
std::optional<ElfAddress> find_debug_slot(const elf::File& file) {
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
  const std::optional<ElfAddress> debug_slot = find_debug_slot(executable);
  if (!debug_slot && executable.type() != ET_EXEC) return std::nullopt;

  // As exec works out the start_code and end_code of the new address space.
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
  if (!debug_slot || dynamic == nullptr) return std::nullopt;
  program.value.debug_slot = debug_slot->value;
  program.value.library_dynamic_section = dynamic->address.value;
  return program;
}

}  // namespace unspool::runtimes
