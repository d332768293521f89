#pragma once

#include <cstdint>

#include "unwind/frame_rules.h"

namespace unspool::unwind {

// DWARF's common information entry (CIE), which holds what the functions that refer to it share.
struct CommonEntry {
  uint64_t code_alignment = 0;
  int64_t data_alignment = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  FrameRules initial;
};

// Runs the DW_CFA instructions from `reader`'s position to its end, starting from the entry's
// initial rules, and reports the rows of `range`. A damaged program ends at its last good row.
// `section` is the address of the reader's first byte.
void run_frame_program(ByteReader reader, ElfAddress section, const CommonEntry& common,
                       AddressRange range, RowVisitor visit);

}  // namespace unspool::unwind
