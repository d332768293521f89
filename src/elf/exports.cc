#include "elf/exports.h"

#include <elf.h>

#include <algorithm>

#include "elf/symbol_table.h"

namespace unspool::elf {
namespace {

struct HashHeader {
  uint32_t buckets;
  uint32_t first_symbol;
  uint32_t filter_words;
  uint32_t filter_shift;
};

template <class T>
T read_at(const File& file, FileOffset offset) {
  const std::vector<T> values = file.read_array<T>(offset, 1);
  return values.empty() ? T{} : values.front();
}

// A Bloom filter follows the header, and rules out nearly every name that the file lacks. `start`
// is the first part of the table, which in most files has all of that filter.
bool may_have(const File& file, const Section& table, ByteSpan start, const HashHeader& header,
              uint32_t hash) {
  const uint64_t offset = sizeof header + (8 * uint64_t{hash / 64 % header.filter_words});
  const auto word = offset < start.size() ? number_at<uint64_t>(start, offset)
                                          : read_at<uint64_t>(file, table.offset + offset);
  return ((word >> (hash % 64)) & (word >> ((hash >> (header.filter_shift % 32)) % 64)) & 1) != 0;
}

std::optional<ElfAddress> search(const File& file, const Section& table, const Section& symbols,
                                 const Section& strings, std::string_view name) {
  constexpr uint64_t kLongestChain = 4096;
  uint32_t hash = 5381;
  for (const uint8_t byte : as_bytes(name)) hash = (hash * 33) + byte;
  const Bytes start = file.read(table.offset, std::min<uint64_t>(table.size, 4096));
  const auto header = number_at<HashHeader>(start, 0);
  if (header.buckets == 0 || header.filter_words == 0 ||
      !may_have(file, table, start, header, hash))
    return std::nullopt;
  const FileOffset buckets = table.offset + sizeof header + (8 * uint64_t{header.filter_words});
  const FileOffset chains = buckets + (4 * uint64_t{header.buckets});
  const uint64_t first = read_at<uint32_t>(file, buckets + (4 * uint64_t{hash % header.buckets}));
  if (first == 0 || first < header.first_symbol) return std::nullopt;

  for (uint64_t index = first; index < first + kLongestChain; ++index) {
    const auto link = read_at<uint32_t>(file, chains + (4 * (index - header.first_symbol)));
    if ((link | 1) == (hash | 1)) {
      const auto symbol = read_at<Elf64_Sym>(file, symbols.offset + (index * sizeof(Elf64_Sym)));
      const Bytes text = file.read(strings.offset + symbol.st_name, name.size() + 1);
      if (symbol.st_shndx != SHN_UNDEF && string_at(text, 0) == name) {
        return ElfAddress(symbol.st_value);
      }
    }
    if ((link & 1) != 0) break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ElfAddress> find_export(const File& file, std::string_view name) {
  if (!file.is_64_bit()) return std::nullopt;
  const Section* table = file.find_section(".gnu.hash");
  const Section* symbols = file.find_section(".dynsym");
  const Section* strings = file.find_section(".dynstr");
  if (table != nullptr && symbols != nullptr && strings != nullptr) {
    return search(file, *table, *symbols, *strings, name);
  }
  const SymbolTable all = SymbolTable::read_dynamic(file);
  const Symbol* symbol = all.find(name);
  return symbol != nullptr ? std::optional(symbol->address) : std::nullopt;
}

}  // namespace unspool::elf
