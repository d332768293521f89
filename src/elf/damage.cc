#include "elf/damage.h"

#include <elf.h>

#include <algorithm>

#include "base/text.h"

namespace unspool::elf {
namespace {

uint64_t end_of(uint64_t offset, uint64_t size) {
  return size == 0 ? 0 : offset + std::min(size, UINT64_MAX - offset);
}

template <class Header>
uint64_t end_of_tables(const File& file) {
  const std::vector<Header> headers = file.read_array<Header>(FileOffset(0), 1);
  if (headers.empty()) return sizeof(Header);
  const Header& header = headers.front();
  // A count of zero means that the first section header holds the real one.
  const uint64_t sections = header.e_shoff == 0 ? 0 : std::max<uint64_t>(header.e_shnum, 1);
  return std::max(end_of(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize),
                  end_of(header.e_shoff, sections * header.e_shentsize));
}

uint64_t described_size(const File& file) {
  uint64_t size =
      file.is_64_bit() ? end_of_tables<Elf64_Ehdr>(file) : end_of_tables<Elf32_Ehdr>(file);
  for (const Section& section : file.sections()) {
    if (section.type == SHT_NOBITS || section.type == SHT_NULL) continue;
    size = std::max(size, end_of(section.offset.value, section.size));
  }
  // A debug file keeps the segments of its program, but not their bytes.
  if (!file.sections().empty()) return size;
  for (const Segment& segment : file.segments()) {
    size = std::max(size, end_of(segment.offset.value, segment.file_size));
  }
  return size;
}

}  // namespace

std::optional<Error> find_cut(const File& file) {
  const uint64_t described = described_size(file);
  if (described <= file.size()) return std::nullopt;
  return Error(ErrorKind::bad_input,
               "{} is cut off or damaged: it has {} bytes, and its headers describe {}",
               printable(file.path()), file.size(), described)
      .with_remedy("copy or build it again");
}

bool warn_of_cut(const File& file, Log& log) {
  const std::optional<Error> cut = find_cut(file);
  if (cut) log.warn("{}; {}", cut->what(), cut->remedy());
  return cut.has_value();
}

}  // namespace unspool::elf
