#include "process/remapped_code.h"

#include <elf.h>

#include <algorithm>

namespace unspool::process {

std::vector<const MapsEntry*> neighbouring_files(std::span<const MapsEntry> entries, size_t index) {
  std::vector<const MapsEntry*> neighbours;
  if (index > 0 && entries[index - 1].has_file()) neighbours.push_back(&entries[index - 1]);
  if (index + 1 < entries.size() && entries[index + 1].has_file()) {
    neighbours.push_back(&entries[index + 1]);
  }
  return neighbours;
}

std::optional<Mapping> as_part_of(const MapsEntry& anonymous, const MapsEntry& neighbour,
                                  const MappedFilePtr& file) {
  if (!file || !file->elf) return std::nullopt;
  for (const elf::Segment& segment : file->elf->segments()) {
    if (segment.type != PT_LOAD || neighbour.offset >= segment.offset + segment.file_size) continue;
    const ElfAddress neighbour_address = segment.address + (neighbour.offset - segment.offset);
    return Mapping{anonymous.start, anonymous.end, file,
                   neighbour_address + (anonymous.start - neighbour.start)};
  }
  return std::nullopt;
}

bool holds_file_code(const System& system, Pid tid, const Mapping& mapping, bool if_gone) {
  constexpr uint64_t kCompared = 256;
  if (!mapping.file || !mapping.file->elf) return false;
  for (const elf::Segment& segment : mapping.file->elf->segments()) {
    const ElfAddress start = std::max(segment.address, mapping.address);
    const ElfAddress end =
        std::min(segment.address + segment.file_size, mapping.address_of(mapping.end));
    if (segment.type != PT_LOAD || !(segment.flags & PF_X) || start >= end) continue;
    const Bytes expected = mapping.file->elf->read(start, std::min(kCompared, end - start));
    Bytes actual(expected.size());
    if (system.read_memory(tid, mapping.start + (start - mapping.address), actual) == 0)
      return if_gone;
    // Memory that is mapped executable and then filled may still be blank.
    return actual == expected || (if_gone && std::ranges::count(actual, 0) == std::ssize(actual));
  }
  return false;
}

}  // namespace unspool::process
