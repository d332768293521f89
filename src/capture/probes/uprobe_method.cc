#include "capture/probes/uprobe_method.h"

#include "base/error.h"

namespace unspool::capture {

uint64_t offset_in(const elf::File& file, ElfAddress address) {
  if (const auto offset = file.offset_of(address)) return offset->value;
  throw Error(ErrorKind::bad_input, "{} has nothing at {:#x}", file.path(), address.value);
}

std::string path_by_descriptor(const elf::File& file) {
  return fmt::format("/proc/self/fd/{}", file.fd());
}

}  // namespace unspool::capture
