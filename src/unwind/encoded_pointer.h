#pragma once

#include <dwarf.h>

#include <cstdint>

#include "base/address.h"
#include "base/byte_reader.h"

namespace unspool::unwind {

// Reads an address in one of .eh_frame's DW_EH_PE encodings. `section` is the address of the
// reader's first byte. An encoding that no toolchain uses for code addresses fails the reader.
inline ElfAddress read_encoded_pointer(ByteReader& reader, uint8_t encoding, ElfAddress section) {
  ElfAddress base;
  if ((encoding & 0x70) == DW_EH_PE_pcrel) {
    base = section + reader.position();
  } else if ((encoding & 0x70) != DW_EH_PE_absptr) {
    reader.fail();
  }
  switch (encoding & 0x0f) {
    case DW_EH_PE_sdata4: return base + static_cast<uint64_t>(reader.read<int32_t>());
    case DW_EH_PE_udata4: return base + reader.read<uint32_t>();
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return base + reader.read<uint64_t>();
    case DW_EH_PE_sdata2: return base + static_cast<uint64_t>(reader.read<int16_t>());
    case DW_EH_PE_udata2: return base + reader.read<uint16_t>();
    case DW_EH_PE_uleb128: return base + reader.uleb();
    case DW_EH_PE_sleb128: return base + static_cast<uint64_t>(reader.sleb());
    default: reader.fail(); return {};
  }
}

}  // namespace unspool::unwind
