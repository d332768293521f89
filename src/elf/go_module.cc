#include "elf/go_module.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/units.h"
#include "elf/dynamic.h"
#include "elf/notes.h"

namespace unspool::elf {
namespace {

constexpr uint64_t kMaxSize = kGiB;  // Of the table, and of all that is searched for it.

struct Slice {
  uint64_t address;
  uint64_t size;
  uint64_t capacity;
};

// The start of `moduledata` in runtime/symtab.go.
struct ModuleData {
  uint64_t header;
  Slice names;
  Slice units;
  Slice files;
  Slice values;
  Slice functions;
  Slice entries;
  uint64_t buckets;
  uint64_t first_address;
  uint64_t last_address;
  uint64_t text;
  std::array<uint64_t, 15> other_sections;
  std::array<uint64_t, 16> later_fields;  // `gofunc` is the first in 1.18, and the sixth in 1.27.
};

// The start of `pcHeader`.
struct TableHeader {
  uint32_t magic;
  uint16_t zero;
  uint8_t instruction_size;
  uint8_t pointer_size;
  uint64_t function_count;
};

std::optional<GoLayout> layout_of(uint32_t magic) {
  switch (magic) {
    case 0xfffffffa: return GoLayout::go1_16;
    case 0xfffffff0: return GoLayout::go1_18;
    case 0xfffffff1: return GoLayout::go1_20;
    default: return std::nullopt;
  }
}

// In a position-independent file the pointers are zero until the loader has been at them.
class RelocatedReader {
 public:
  explicit RelocatedReader(const File& file) : file_(&file) {
    const DynamicSection dynamic(file);
    const auto table = file.offset_of(ElfAddress(dynamic.find(DT_RELA).value_or(UINT64_MAX)));
    const uint64_t size = dynamic.find(DT_RELASZ).value_or(0);
    if (!table || size > kMaxSize) return;
    relocations_ = file.read_array<Elf64_Rela>(*table, size / sizeof(Elf64_Rela));
    const uint64_t relative = file.machine() == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
    std::erase_if(relocations_, [&](const Elf64_Rela& entry) { return entry.r_info != relative; });
  }

  Bytes read(ElfAddress address, uint64_t size) const {
    Bytes bytes = file_->read(address, size);
    if (bytes.size() < sizeof(uint64_t)) return {};
    for (const Elf64_Rela& relocation : relocations_) {
      const uint64_t at = relocation.r_offset - address.value;
      if (at <= size - sizeof(uint64_t)) {
        std::memcpy(&bytes[at], &relocation.r_addend, sizeof(uint64_t));
      }
    }
    return bytes;
  }

 private:
  const File* file_;
  std::vector<Elf64_Rela> relocations_;
};

std::vector<std::pair<ElfAddress, uint64_t>> places_to_search(const File& file) {
  for (const char* name : {".go.module", ".noptrdata"}) {
    if (const Section* section = file.find_section(name)) {
      return {{section->address, section->size}};
    }
  }
  constexpr size_t kMaxSegments = 8;
  std::vector<std::pair<ElfAddress, uint64_t>> places;
  for (const Segment& segment : file.segments()) {
    if (segment.type == PT_LOAD && (segment.flags & PF_W) && places.size() < kMaxSegments) {
      places.emplace_back(segment.address, segment.file_size);
    }
  }
  return places;
}

bool is_plausible(const ModuleData& data) {
  uint64_t previous = data.header;
  for (const Slice& part : {data.names, data.units, data.files, data.values, data.functions}) {
    if (part.address <= previous || part.size != part.capacity) return false;
    previous = part.address;
  }
  return data.entries.address == data.functions.address && data.functions.size <= kMaxSize &&
         data.functions.address - data.header <= kMaxSize;
}

std::optional<GoModule> load(const File& file, const RelocatedReader& reader,
                             const ModuleData& data) {
  const ElfAddress start(data.header);
  const auto header = ByteReader(file.read(start, sizeof(TableHeader))).read<TableHeader>();
  const std::optional<GoLayout> layout = layout_of(header.magic);
  if (!layout || header.pointer_size != 8 || header.function_count + 1 != data.entries.size) {
    return std::nullopt;
  }
  const uint64_t entry_size = *layout == GoLayout::go1_16 ? 16 : 8;
  if (header.function_count >= data.functions.size / entry_size) return std::nullopt;
  return GoModule{
      .layout = *layout,
      .instruction_size = header.instruction_size,
      .function_count = header.function_count,
      .text = ElfAddress(data.text),
      .later_fields = std::vector<ElfAddress>(data.later_fields.begin(), data.later_fields.end()),
      .table = reader.read(start, data.functions.address + data.functions.size - data.header),
      .names = data.names.address - data.header,
      .units = data.units.address - data.header,
      .files = data.files.address - data.header,
      .values = data.values.address - data.header,
      .functions = data.functions.address - data.header,
  };
}

}  // namespace

bool is_go(const File& file) {
  if (file.sections().size() > 1) {
    return file.find_section(".noptrdata") != nullptr || file.find_section(".gopclntab") != nullptr;
  }
  const auto has_go_note = [&](const Segment& segment) {
    if (segment.type != PT_NOTE || segment.file_size > 4 * kKiB) return false;
    const Bytes bytes = file.read(segment.offset, segment.file_size);
    return std::ranges::any_of(parse_notes(bytes),
                               [](const Note& note) { return note.owner == "Go"; });
  };
  // Go's linker points its one note segment at the GNU build ID, which follows the Go note.
  constexpr std::string_view kGoNote("\4\0\0\0Go\0\0", 8);
  const Bytes first_page = file.read(FileOffset(0), std::min(file.size(), 4 * kKiB));
  return as_text(first_page).find(kGoNote) != std::string_view::npos ||
         std::ranges::any_of(file.segments(), has_go_note);
}

std::optional<GoModule> find_go_module(const File& file) {
  if (!file.is_64_bit() || !is_go(file)) return std::nullopt;
  const RelocatedReader reader(file);
  for (const auto& [address, size] : places_to_search(file)) {
    if (size > kMaxSize) continue;
    const Bytes bytes = reader.read(address, size);
    for (size_t at = -address.value % 8; at + sizeof(ModuleData) <= bytes.size(); at += 8) {
      const auto data = ByteReader(ByteSpan(bytes).subspan(at)).read<ModuleData>();
      if (!is_plausible(data)) continue;
      if (std::optional<GoModule> module = load(file, reader, data)) {
        if (module->table.empty()) return std::nullopt;
        return module;
      }
    }
  }
  return std::nullopt;
}

}  // namespace unspool::elf
