#include "elf/notes.h"

#include <absl/strings/escaping.h>
#include <elf.h>

#include <algorithm>

#include "base/units.h"
#include "elf/file.h"

namespace unspool::elf {

std::vector<Note> parse_notes(ByteSpan bytes, uint64_t alignment) {
  const size_t unit = alignment == 8 ? 8 : 4;
  ByteReader reader(bytes);
  const auto take_padded = [&](uint32_t size) {
    const ByteSpan taken = reader.take(size);
    reader.skip(std::min(reader.remaining(), (unit - (reader.position() % unit)) % unit));
    return taken;
  };
  std::vector<Note> notes;
  while (!reader.at_end()) {
    const auto header = reader.read<Elf64_Nhdr>();
    const std::string_view owner = string_at(take_padded(header.n_namesz), 0);
    const ByteSpan content = take_padded(header.n_descsz);
    if (reader.ok()) notes.push_back({owner, header.n_type, content});
  }
  return notes;
}

std::string build_id_in(ByteSpan notes, uint64_t alignment) {
  constexpr size_t kMaxBuildId = 64;
  for (const Note& note : parse_notes(notes, alignment)) {
    if (note.owner == "GNU" && note.type == NT_GNU_BUILD_ID && note.content.size() <= kMaxBuildId) {
      return to_hex(note.content);
    }
  }
  return {};
}

std::string find_build_id(const File& file) {
  uint64_t budget = 16 * kMiB;
  const auto search = [&](FileOffset offset, uint64_t size, uint64_t alignment) {
    size = std::min({size, budget, kMiB});
    budget -= size;
    return build_id_in(file.read(offset, size), alignment);
  };
  // Sections first: a debug file keeps its program's segment headers, whose offsets are stale.
  for (const Section& section : file.sections()) {
    if (section.type != SHT_NOTE) continue;
    std::string id = search(section.offset, section.size, section.alignment);
    if (!id.empty()) return id;
  }
  for (const Segment& segment : file.segments()) {
    if (segment.type != PT_NOTE) continue;
    std::string id = search(segment.offset, segment.file_size, segment.alignment);
    // mold puts notes of both alignments in one segment.
    if (id.empty()) id = search(segment.offset, segment.file_size, 4);
    if (!id.empty()) return id;
  }
  return {};
}

std::string to_hex(ByteSpan bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace unspool::elf
