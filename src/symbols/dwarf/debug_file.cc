#include "symbols/dwarf/debug_file.h"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>

namespace unspool::symbols::dwarf {
namespace {

constexpr size_t kMaxUnits = 4 << 20;

Section open(const elf::FilePtr& file, DebugFile::Kind kind, const std::string& name) {
  return {file, kind == DebugFile::Kind::split ? name + ".dwo" : name};
}

Range span_of_code(const elf::File& file) {
  Range code{UINT64_MAX, 0};
  for (const elf::Section& section : file.sections()) {
    if (!(section.flags & SHF_EXECINSTR)) continue;
    code.start = std::min(code.start, section.address.value);
    code.end = std::max(code.end, section.address.value + section.size);
  }
  return code;
}

}  // namespace

DebugFile::DebugFile(const elf::FilePtr& file, Kind kind)
    : info(open(file, kind, ".debug_info")),
      abbrev(open(file, kind, ".debug_abbrev")),
      str(open(file, kind, ".debug_str")),
      str_offsets(open(file, kind, ".debug_str_offsets")),
      rnglists(open(file, kind, ".debug_rnglists")),
      ranges(file, ".debug_ranges"),
      addr(file, ".debug_addr"),
      line(file, ".debug_line"),
      line_str(file, ".debug_line_str"),
      code_(span_of_code(*file)) {}

std::optional<UnitHeader> DebugFile::header_at(uint64_t offset) {
  constexpr uint64_t kMaxHeaderSize = 40;
  ByteReader reader(info.peek(offset, kMaxHeaderSize));
  UnitHeader header{.offset = offset, .type = DW_UT_compile};
  Format& format = header.format;
  const uint64_t length = read_length(reader, format);
  if (!reader.ok() || length > info.size() - offset - reader.position()) return std::nullopt;
  header.size = reader.position() + length;
  format.version = reader.read<uint16_t>();
  if (format.version >= 5) {
    header.type = reader.read<uint8_t>();
    format.address_size = reader.read<uint8_t>();
    header.abbreviations = read_number(reader, format.offset_size);
  } else {
    header.abbreviations = read_number(reader, format.offset_size);
    format.address_size = reader.read<uint8_t>();
  }
  if (header.type == DW_UT_skeleton || header.type == DW_UT_split_compile) {
    header.dwo_id = reader.read<uint64_t>();
  } else if (header.type == DW_UT_type || header.type == DW_UT_split_type) {
    reader.skip(8 + format.offset_size);
  }
  header.root = reader.position();
  const bool is_valid = reader.ok() && header.root <= header.size && format.version >= 2 &&
                        format.version <= 5 &&
                        (format.address_size == 4 || format.address_size == 8);
  return is_valid ? std::optional(header) : std::nullopt;
}

const std::vector<uint64_t>& DebugFile::unit_offsets() {
  if (unit_offsets_) return *unit_offsets_;
  std::vector<uint64_t>& offsets = unit_offsets_.emplace();
  for (auto header = header_at(0); header && offsets.size() < kMaxUnits;
       header = header_at(header->offset + header->size)) {
    offsets.push_back(header->offset);
  }
  return offsets;
}

std::optional<uint64_t> DebugFile::unit_around(uint64_t offset) {
  const std::vector<uint64_t>& offsets = unit_offsets();
  const auto after = std::ranges::upper_bound(offsets, offset);
  return after != offsets.begin() ? std::optional(after[-1]) : std::nullopt;
}

std::shared_ptr<const Abbreviations> DebugFile::abbreviations_at(uint64_t offset, Format format) {
  if (!last_abbreviations_ || !last_abbreviations_->is_for(offset, format)) {
    last_abbreviations_ = std::make_shared<const Abbreviations>(abbrev, offset, format);
  }
  return last_abbreviations_;
}

}  // namespace unspool::symbols::dwarf
