#include "symbols/dwarf/unit.h"

#include <dwarf.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::symbols::dwarf {
namespace {

constexpr uint64_t kMaxRootSize = 8 * kKiB;
constexpr uint64_t kMaxRangeEntrySize = 32;

bool is_address_index(uint16_t form) {
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
         (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

}  // namespace

Unit::Unit(DebugFile& file, const UnitHeader& header, Extent extent)
    : file_(&file), linked_file_(&file), header_(header) {
  load(extent == Extent::all ? header.size : std::min(header.size, kMaxRootSize), 0);
  addr_base_ = root_[Field::addr_base].number;
  str_offsets_base_ = root_[Field::str_offsets_base].number;
  rnglists_base_ = root_[Field::rnglists_base].number;
  base_address_ = address(root_[Field::low_pc]);
}

Unit::Unit(DebugFile& file, const UnitHeader& header, const Contributions& parts,
           const Unit& skeleton)
    : file_(&file),
      linked_file_(skeleton.file_),
      header_(header),
      base_address_(skeleton.base_address_),
      addr_base_(skeleton.addr_base_),
      str_offsets_base_(parts.str_offsets),
      ranges_start_(skeleton.root_[Field::split_ranges_base].number) {
  load(header.size, parts.abbrev);
  if (header.format.version >= 5) {
    // Its tables begin right after their headers.
    const bool is_wide = header.format.offset_size == 8;
    str_offsets_base_ += is_wide ? 16 : 8;
    rnglists_base_ = parts.rnglists + (is_wide ? 20 : 12);
    ranges_start_ = parts.rnglists;
  }
}

void Unit::load(uint64_t size, uint64_t abbreviations_base) {
  bytes_ = file_->info.copy(header_.offset, size);
  abbreviations_ =
      file_->abbreviations_at(abbreviations_base + header_.abbreviations, header_.format);
  root_ = entry_at(header_.root);
}

uint64_t Unit::dwo_id() const {
  return root_[Field::dwo_id] ? root_[Field::dwo_id].number : header_.dwo_id;
}

ByteReader Unit::reader_at(uint64_t position) const {
  ByteReader reader(bytes_);
  reader.seek(position);
  return reader;
}

Entry Unit::entry_at(uint64_t position) const {
  ByteReader reader = reader_at(position);
  const Abbreviation* abbreviation = abbreviations_->begin_entry(reader);
  return abbreviation != nullptr ? abbreviations_->read(*abbreviation, reader) : Entry();
}

std::string Unit::text(Value value) const {
  const uint8_t width = header_.format.offset_size;
  switch (value.form) {
    case DW_FORM_string: return std::string(elf::string_at(bytes_, value.number, 64 * kKiB));
    case DW_FORM_strp: return file_->str.string_at(value.number);
    case DW_FORM_line_strp: return file_->line_str.string_at(value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return file_->supplement ? file_->supplement->str.string_at(value.number) : std::string();
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
      return file_->str.string_at(
          file_->str_offsets.number_at(str_offsets_base_ + (value.number * width), width));
    default: return {};
  }
}

std::optional<Reference> Unit::reference(Value value) const {
  switch (value.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata: return Reference{file_, header_.offset + value.number};
    case DW_FORM_ref_addr: return Reference{file_, value.number};
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
      if (!file_->supplement) return std::nullopt;
      return Reference{file_->supplement.get(), value.number};
    default: return std::nullopt;
  }
}

uint64_t Unit::address(Value value) const {
  return is_address_index(value.form) ? indexed_address(value.number) : value.number;
}

uint64_t Unit::indexed_address(uint64_t index) const {
  const uint8_t width = header_.format.address_size;
  return linked_file_->addr.number_at(addr_base_ + (index * width), width);
}

void Unit::read_ranges(const Entry& entry, std::vector<Range>& out, uint64_t& budget) const {
  out.clear();
  const Value& list = entry[Field::ranges];
  const Value& high = entry[Field::high_pc];
  if (list.form == DW_FORM_rnglistx) {
    const uint8_t width = header_.format.offset_size;
    add_range_list(
        rnglists_base_ + file_->rnglists.number_at(rnglists_base_ + (list.number * width), width),
        out, budget);
  } else if (list && header_.format.version >= 5) {
    add_range_list(ranges_start_ + list.number, out, budget);
  } else if (list) {
    add_old_range_list(ranges_start_ + list.number, out, budget);
  } else if (entry[Field::low_pc] && high) {
    const uint64_t start = address(entry[Field::low_pc]);
    const bool is_size = high.form != DW_FORM_addr && !is_address_index(high.form);
    const Range range{start, is_size ? start + high.number : address(high)};
    if (linked_file_->is_live(range)) out.push_back(range);
  }
}

void Unit::add_old_range_list(uint64_t offset, std::vector<Range>& out, uint64_t& budget) const {
  const uint8_t width = header_.format.address_size;
  const uint64_t sets_base = width == 4 ? UINT32_MAX : UINT64_MAX;
  uint64_t base = base_address_;
  for (; budget > 0; --budget, offset += uint64_t{2} * width) {
    ByteReader reader(linked_file_->ranges.peek(offset, kMaxRangeEntrySize));
    const uint64_t start = read_number(reader, width);
    const uint64_t end = read_number(reader, width);
    if (start == 0 && end == 0) return;
    if (start == sets_base) {
      base = end;
    } else if (const Range range{base + start, base + end}; linked_file_->is_live(range)) {
      out.push_back(range);
    }
  }
}

void Unit::add_range_list(uint64_t offset, std::vector<Range>& out, uint64_t& budget) const {
  const uint8_t width = header_.format.address_size;
  uint64_t base = base_address_;
  for (; budget > 0; --budget) {
    ByteReader reader(file_->rnglists.peek(offset, kMaxRangeEntrySize));
    Range range;
    switch (reader.read<uint8_t>()) {
      case DW_RLE_base_addressx: base = indexed_address(reader.uleb()); break;
      case DW_RLE_base_address: base = read_number(reader, width); break;
      case DW_RLE_offset_pair: range = {base + reader.uleb(), base + reader.uleb()}; break;
      case DW_RLE_start_end:
        range = {read_number(reader, width), read_number(reader, width)};
        break;
      case DW_RLE_startx_endx:
        range = {indexed_address(reader.uleb()), indexed_address(reader.uleb())};
        break;
      case DW_RLE_startx_length:
        range.start = indexed_address(reader.uleb());
        range.end = range.start + reader.uleb();
        break;
      case DW_RLE_start_length:
        range.start = read_number(reader, width);
        range.end = range.start + reader.uleb();
        break;
      default: return;
    }
    if (!reader.ok()) return;
    if (linked_file_->is_live(range)) out.push_back(range);
    offset += reader.position();
  }
}

}  // namespace unspool::symbols::dwarf
