#include "elf/vdso.h"

#include <elf.h>
#include <sys/auxv.h>

namespace unspool::elf {

ByteSpan own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it.
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return {};
  return {reinterpret_cast<const uint8_t*>(header),
          header->e_shoff + (size_t{header->e_shnum} * header->e_shentsize)};
}

}  // namespace unspool::elf
