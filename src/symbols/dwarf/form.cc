#include "symbols/dwarf/form.h"

#include <dwarf.h>

#include "symbols/dwarf/section.h"

namespace unspool::symbols::dwarf {

uint64_t read_length(ByteReader& reader, Format& format) {
  const auto length = reader.read<uint32_t>();
  format.offset_size = length == UINT32_MAX ? 8 : 4;
  return length == UINT32_MAX ? reader.read<uint64_t>() : length;
}

std::optional<uint8_t> fixed_size(uint16_t form, Format format) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const: return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1: return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2: return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3: return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4: return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8: return 8;
    case DW_FORM_data16: return 16;
    case DW_FORM_addr: return format.address_size;
    case DW_FORM_ref_addr: return format.version == 2 ? format.address_size : format.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return format.offset_size;
    default: return std::nullopt;
  }
}

Value read_value(ByteReader& reader, uint16_t form, Format format) {
  if (form == DW_FORM_indirect) form = static_cast<uint16_t>(reader.uleb());
  Value value{.form = form};
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: value.number = reader.uleb(); break;
    case DW_FORM_sdata: value.number = static_cast<uint64_t>(reader.sleb()); break;
    case DW_FORM_string:
      value.number = reader.position();
      reader.c_string();
      break;
    case DW_FORM_block:
    case DW_FORM_exprloc: reader.skip(reader.uleb()); break;
    case DW_FORM_block1: reader.skip(reader.read<uint8_t>()); break;
    case DW_FORM_block2: reader.skip(reader.read<uint16_t>()); break;
    case DW_FORM_block4: reader.skip(reader.read<uint32_t>()); break;
    default:
      if (const std::optional<uint8_t> size = fixed_size(form, format)) {
        value.number = read_number(reader, *size);
      } else {
        reader.fail();
      }
  }
  return value;
}

}  // namespace unspool::symbols::dwarf
