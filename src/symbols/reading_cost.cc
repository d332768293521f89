#include "symbols/reading_cost.h"

#include <elf.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::symbols {

uint64_t reading_cost(const elf::File& file) {
  // A symbol of 24 bytes is parsed into 40, and has an entry of 32 in each of two indexes.
  constexpr uint64_t kSymbolGrowth = 5;
  constexpr uint64_t kCompressionRatio = 4;
  // Plain DWARF is read a unit at a time, into a cache of about this size.
  constexpr uint64_t kMostOfUnits = 20 * kMiB;
  uint64_t bytes = 0;
  for (const elf::Section& section : file.sections()) {
    if (section.type == SHT_NOBITS || !file.holds(section.offset, section.size)) continue;
    if (section.type == SHT_SYMTAB || section.type == SHT_DYNSYM) {
      bytes += kSymbolGrowth * section.size;
    } else if (section.is_compressed() || section.name == ".gnu_debugdata") {
      bytes += kCompressionRatio * section.size;
    } else if (section.name == ".debug_info") {
      bytes += std::min(2 * section.size, kMostOfUnits);
    } else if (section.type == SHT_STRTAB || section.name == ".gopclntab") {
      bytes += section.size;
    } else if (section.name == ".eh_frame") {
      bytes += 2 * section.size;
    }
  }
  return bytes;
}

}  // namespace unspool::symbols
