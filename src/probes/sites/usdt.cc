#include "probes/sites/usdt.h"

#include "elf/notes.h"

namespace unspool::probes {
namespace {

constexpr uint32_t kNoteType = 3;

}  // namespace

std::vector<UsdtNote> read_usdt_notes(const elf::File& file) {
  const elf::Section* section = file.find_section(".note.stapsdt");
  if (section == nullptr) return {};
  const elf::Section* base = file.find_section(".stapsdt.base");
  const Bytes bytes = file.read(*section);
  std::vector<UsdtNote> notes;
  for (const elf::Note& note : elf::parse_notes(bytes)) {
    if (note.owner != "stapsdt" || note.type != kNoteType) continue;
    ByteReader reader(note.content);
    const auto address = reader.read<uint64_t>();
    const auto linked_base = reader.read<uint64_t>();
    const auto semaphore = reader.read<uint64_t>();
    // Prelinking moves the sections and leaves the notes as they were.
    const uint64_t moved =
        base != nullptr && linked_base != 0 ? base->address.value - linked_base : 0;
    UsdtNote result{.provider = std::string(reader.c_string()),
                    .name = std::string(reader.c_string()),
                    .address = ElfAddress(address + moved),
                    .arguments = std::string(reader.c_string())};
    if (semaphore != 0) result.semaphore = ElfAddress(semaphore + moved);
    if (reader.ok()) notes.push_back(std::move(result));
  }
  return notes;
}

}  // namespace unspool::probes
