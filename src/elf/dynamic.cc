#include "elf/dynamic.h"

#include <elf.h>
#include <linux/limits.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::elf {
namespace {

constexpr uint64_t kMaxEntries = 8192;
constexpr size_t kMaxSearchPath = 256 * kKiB;

template <class Entry>
std::vector<std::pair<int64_t, uint64_t>> read_entries(const File& file, const Segment& segment) {
  std::vector<std::pair<int64_t, uint64_t>> entries;
  const uint64_t count = std::min(segment.file_size / sizeof(Entry), kMaxEntries);
  for (const Entry& entry : file.read_array<Entry>(segment.offset, count)) {
    if (entry.d_tag == DT_NULL) break;
    entries.emplace_back(entry.d_tag, entry.d_un.d_val);
  }
  return entries;
}

}  // namespace

DynamicSection::DynamicSection(const File& file) {
  const Segment* segment = file.find_segment(PT_DYNAMIC);
  if (segment == nullptr) return;
  entries_ = file.is_64_bit() ? read_entries<Elf64_Dyn>(file, *segment)
                              : read_entries<Elf32_Dyn>(file, *segment);
  const std::optional<uint64_t> table = find(DT_STRTAB);
  const uint64_t size = find(DT_STRSZ).value_or(0);
  if (table && size <= kGiB) strings_ = file.read(ElfAddress(*table), size);
}

std::optional<uint64_t> DynamicSection::find(int64_t tag) const {
  for (const auto& [entry_tag, value] : entries_) {
    if (entry_tag == tag) return value;
  }
  return std::nullopt;
}

std::vector<std::string> DynamicSection::needed() const {
  std::vector<std::string> names;
  for (const auto& [tag, value] : entries_) {
    if (tag == DT_NEEDED) names.emplace_back(string_at(strings_, value, PATH_MAX));
  }
  return names;
}

std::string DynamicSection::runpath() const { return text(DT_RUNPATH); }
std::string DynamicSection::rpath() const { return text(DT_RPATH); }

std::string DynamicSection::text(int64_t tag) const {
  const std::optional<uint64_t> offset = find(tag);
  return offset ? std::string(string_at(strings_, *offset, kMaxSearchPath)) : std::string();
}

std::vector<Elf64_Rela> read_relocations(const File& file, const DynamicSection& dynamic,
                                         int64_t table_tag, int64_t size_tag, uint64_t most_bytes) {
  const Bytes bytes = file.read(ElfAddress(dynamic.find(table_tag).value_or(0)),
                                std::min(dynamic.find(size_tag).value_or(0), most_bytes));
  std::vector<Elf64_Rela> relocations(bytes.size() / sizeof(Elf64_Rela));
  ByteReader reader(bytes);
  for (Elf64_Rela& relocation : relocations) relocation = reader.read<Elf64_Rela>();
  return relocations;
}

std::string interpreter(const File& file) {
  const Segment* segment = file.find_segment(PT_INTERP);
  if (segment == nullptr || segment->file_size > PATH_MAX) return {};
  return std::string(string_at(file.read(segment->offset, segment->file_size), 0));
}

}  // namespace unspool::elf
