#include "unwind/v8_builtins.h"

#include "base/units.h"
#include "elf/exports.h"

namespace unspool::unwind {

bool V8Builtins::fill(const elf::File& file, AddressRange longest_gap) {
  return longest_gap.size() >= 512 * kKiB && elf::find_export(file, "v8dbg_off_fp_function");
}

void V8Builtins::visit_rows(uint32_t /*handle*/, RowVisitor visit) const {
  visit(range_, FrameRules::with_frame_pointer(architecture_));
}

}  // namespace unspool::unwind
