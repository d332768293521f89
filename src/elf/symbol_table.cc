#include "elf/symbol_table.h"

#include <elf.h>

#include <algorithm>

#include "base/units.h"
#include "elf/dynamic.h"

namespace unspool::elf {
namespace {

constexpr uint64_t kMaxSymbols = 32 << 20;

uint64_t entry_size(const File& file) {
  return file.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

// A GNU hash table has no count: the last symbol is the one that ends the last bucket's chain.
uint64_t count_by_gnu_hash(const File& file, FileOffset table) {
  const std::vector<uint32_t> header = file.read_array<uint32_t>(table, 4);
  if (header.empty() || header[0] > kMaxSymbols) return 0;
  const uint64_t bucket_count = header[0];
  const uint64_t first_hashed = header[1];
  const uint64_t filter_size = uint64_t{header[2]} * (file.is_64_bit() ? 8 : 4);
  const FileOffset buckets_at = table + (4 * sizeof(uint32_t)) + filter_size;
  const std::vector<uint32_t> buckets = file.read_array<uint32_t>(buckets_at, bucket_count);
  const uint64_t last_chain = buckets.empty() ? 0 : std::ranges::max(buckets);
  if (last_chain < first_hashed) return first_hashed;

  constexpr uint64_t kMaxChain = 4096;
  const FileOffset chains_at = buckets_at + (bucket_count * sizeof(uint32_t));
  for (uint64_t i = last_chain; i < last_chain + kMaxChain; ++i) {
    const auto hash = file.read_array<uint32_t>(chains_at + ((i - first_hashed) * 4), 1);
    if (hash.empty()) break;
    if (hash[0] & 1) return i + 1;
  }
  return 0;
}

}  // namespace

bool Symbol::is_defined() const { return section != SHN_UNDEF; }
bool Symbol::is_function() const { return is_defined() && (type == STT_FUNC || is_ifunc()); }
bool Symbol::is_ifunc() const { return type == STT_GNU_IFUNC; }

SymbolTable SymbolTable::read_full(const File& file) { return read_section(file, SHT_SYMTAB); }

SymbolTable SymbolTable::read_dynamic(const File& file) {
  SymbolTable table = read_section(file, SHT_DYNSYM);
  if (table.empty()) return read_through_segments(file);
  const auto versions = std::ranges::find(file.sections(), SHT_GNU_versym, &Section::type);
  if (versions != file.sections().end()) table.mark_old_versions(file, versions->offset);
  return table;
}

const Symbol* SymbolTable::find(std::string_view name) const {
  const Symbol* old = nullptr;
  for (const Symbol& symbol : symbols_) {
    if (!symbol.is_defined() || symbol.name != name) continue;
    if (!symbol.is_old_version) return &symbol;
    if (old == nullptr) old = &symbol;
  }
  return old;
}

SymbolTable SymbolTable::read_section(const File& file, uint32_t type) {
  const std::span<const Section> sections = file.sections();
  const auto found = std::ranges::find(sections, type, &Section::type);
  SymbolTable table;
  if (found == sections.end() || found->link >= sections.size()) return table;
  table.strings_ = file.read(sections[found->link]);
  table.parse(file, found->offset, found->size / entry_size(file));
  return table;
}

SymbolTable SymbolTable::read_through_segments(const File& file) {
  const DynamicSection dynamic(file);
  const auto locate = [&](int64_t tag) -> std::optional<FileOffset> {
    const std::optional<uint64_t> address = dynamic.find(tag);
    return address ? file.offset_of(ElfAddress(*address)) : std::nullopt;
  };
  uint64_t count = 0;
  if (const auto hash = locate(DT_HASH)) {
    const std::vector<uint32_t> header = file.read_array<uint32_t>(*hash, 2);
    if (!header.empty()) count = header[1];
  } else if (const auto gnu_hash = locate(DT_GNU_HASH)) {
    count = count_by_gnu_hash(file, *gnu_hash);
  }
  SymbolTable table;
  table.strings_ = dynamic.strings();
  if (const auto symbols = locate(DT_SYMTAB)) table.parse(file, *symbols, count);
  if (const auto versions = locate(DT_VERSYM)) table.mark_old_versions(file, *versions);
  return table;
}

void SymbolTable::parse(const File& file, FileOffset offset, uint64_t count) {
  if (count > kMaxSymbols || strings_.empty()) return;
  if (file.is_64_bit()) {
    parse<Elf64_Sym>(file.read_array<Elf64_Sym>(offset, count));
  } else {
    parse<Elf32_Sym>(file.read_array<Elf32_Sym>(offset, count));
  }
}

template <class Entry>
void SymbolTable::parse(std::span<const Entry> entries) {
  // Names may share bytes, but not so many that scanning them takes quadratic time.
  uint64_t budget = (16 * strings_.size()) + (64 * kMiB);
  symbols_.reserve(entries.size());
  for (const Entry& entry : entries) {
    const std::string_view name = string_at(strings_, entry.st_name);
    if (name.size() > budget) break;
    budget -= name.size();
    const size_t at = name.find('@');
    symbols_.push_back({
        .name = name.substr(0, at),
        .address = ElfAddress(entry.st_value),
        .size = entry.st_size,
        .section = entry.st_shndx,
        .type = static_cast<uint8_t>(ELF64_ST_TYPE(entry.st_info)),
        .binding = static_cast<uint8_t>(ELF64_ST_BIND(entry.st_info)),
        .is_old_version = at != std::string_view::npos && !name.substr(at).starts_with("@@"),
    });
  }
}

void SymbolTable::mark_old_versions(const File& file, FileOffset versions) {
  constexpr uint16_t kHidden = 0x8000;
  const std::vector<uint16_t> numbers = file.read_array<uint16_t>(versions, symbols_.size());
  for (size_t i = 0; i < numbers.size(); ++i) symbols_[i].is_old_version = numbers[i] & kHidden;
}

}  // namespace unspool::elf
