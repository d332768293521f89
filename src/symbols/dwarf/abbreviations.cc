#include "symbols/dwarf/abbreviations.h"

#include <dwarf.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::symbols::dwarf {
namespace {

// DW_AT_GNU_discriminator, which <dwarf.h> may lack.
constexpr uint64_t kGnuDiscriminator = 0x2136;

constexpr uint64_t kMaxTableSize = 4 * kMiB;
constexpr uint32_t kMaxAttributes = 256;

Field field_of(uint64_t attribute) {
  switch (attribute) {
    case DW_AT_name: return Field::name;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name: return Field::linkage_name;
    case DW_AT_call_return_pc:
    case DW_AT_low_pc: return Field::low_pc;
    case DW_AT_high_pc: return Field::high_pc;
    case DW_AT_ranges: return Field::ranges;
    case DW_AT_abstract_origin:
    case DW_AT_call_origin:
    case DW_AT_specification: return Field::origin;
    case DW_AT_decl_file: return Field::decl_file;
    case DW_AT_decl_line: return Field::decl_line;
    case DW_AT_call_file: return Field::call_file;
    case DW_AT_call_line: return Field::call_line;
    case DW_AT_call_column: return Field::call_column;
    case kGnuDiscriminator: return Field::discriminator;
    case DW_AT_language: return Field::language;
    case DW_AT_stmt_list: return Field::stmt_list;
    case DW_AT_comp_dir: return Field::comp_dir;
    case DW_AT_str_offsets_base: return Field::str_offsets_base;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base: return Field::addr_base;
    case DW_AT_rnglists_base: return Field::rnglists_base;
    case DW_AT_GNU_ranges_base: return Field::split_ranges_base;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name: return Field::dwo_name;
    case DW_AT_GNU_dwo_id: return Field::dwo_id;
    default: return Field::ignored;
  }
}

}  // namespace

Abbreviations::Abbreviations(Section& section, uint64_t offset, Format format)
    : offset_(offset), format_(format) {
  // A table does not say how long it is.
  for (uint64_t count = 16 * kKiB; count <= kMaxTableSize; count *= 4) {
    const ByteSpan bytes = section.peek(offset, count);
    if (parse(ByteReader(bytes.first(std::min(bytes.size(), count)))) || bytes.size() < count)
      break;
  }
  if (!std::ranges::is_sorted(abbreviations_, {}, &Abbreviation::code)) {
    std::ranges::sort(abbreviations_, {}, &Abbreviation::code);
  }
}

bool Abbreviations::parse(ByteReader reader) {
  abbreviations_.clear();
  attributes_.clear();
  while (const uint64_t code = reader.uleb()) {
    Abbreviation abbreviation{.code = code, .tag = static_cast<uint16_t>(reader.uleb())};
    abbreviation.has_children = reader.read<uint8_t>() == DW_CHILDREN_yes;
    abbreviation.first_attribute = static_cast<uint32_t>(attributes_.size());
    while (true) {
      const uint64_t name = reader.uleb();
      const auto form = static_cast<uint16_t>(reader.uleb());
      if (name == 0 && form == 0) break;
      if (++abbreviation.attribute_count > kMaxAttributes) return true;
      const Attribute attribute{form == DW_FORM_implicit_const ? reader.sleb() : 0, form,
                                field_of(name), fixed_size(form, format_)};
      abbreviation.has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
      abbreviation.is_fixed &= attribute.size.has_value();
      abbreviation.fixed_bytes += attribute.size.value_or(0);
      attributes_.push_back(attribute);
    }
    if (reader.ok()) abbreviations_.push_back(abbreviation);
  }
  return reader.ok();
}

const Abbreviation* Abbreviations::begin_entry(ByteReader& reader) const {
  const uint64_t code = reader.uleb();
  if (code == 0) return nullptr;
  // Compilers count up from one.
  if (code <= abbreviations_.size() && abbreviations_[code - 1].code == code) {
    return &abbreviations_[code - 1];
  }
  const auto found = std::ranges::lower_bound(abbreviations_, code, {}, &Abbreviation::code);
  if (found != abbreviations_.end() && found->code == code) return &*found;
  reader.fail();
  return nullptr;
}

Entry Abbreviations::read(const Abbreviation& abbreviation, ByteReader& reader) const {
  Entry entry;
  for (const Attribute& attribute :
       std::span(attributes_).subspan(abbreviation.first_attribute, abbreviation.attribute_count)) {
    Value& value = entry.values[static_cast<size_t>(attribute.field)];
    if (attribute.form == DW_FORM_implicit_const) {
      value = {attribute.form, static_cast<uint64_t>(attribute.constant)};
    } else if (attribute.size) {
      value = {attribute.form, read_number(reader, *attribute.size)};
    } else {
      value = read_value(reader, attribute.form, format_);
    }
  }
  if (!reader.ok()) entry = {};
  return entry;
}

void Abbreviations::skip(const Abbreviation& abbreviation, ByteReader& reader) const {
  if (abbreviation.is_fixed) {
    reader.skip(abbreviation.fixed_bytes);
    return;
  }
  for (const Attribute& attribute :
       std::span(attributes_).subspan(abbreviation.first_attribute, abbreviation.attribute_count)) {
    if (attribute.size) {
      reader.skip(*attribute.size);
    } else {
      read_value(reader, attribute.form, format_);
    }
  }
}

}  // namespace unspool::symbols::dwarf
