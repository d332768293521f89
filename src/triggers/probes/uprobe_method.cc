#include "triggers/probes/uprobe_method.h"

#include "base/error.h"

namespace unspool::triggers {

uint64_t offset_in(const elf::File& file, ElfAddress address) {
  if (const auto offset = file.offset_of(address)) return offset->value;
  throw Error(ErrorKind::bad_input, "{} has nothing at {:#x}", file.path(), address.value);
}

}  // namespace unspool::triggers
