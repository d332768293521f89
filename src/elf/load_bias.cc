#include "elf/load_bias.h"

#include <algorithm>

namespace unspool::elf {

uint64_t load_bias(const File& file, uint64_t address, uint64_t mapping_start,
                   uint64_t mapping_limit, FileOffset mapping_offset) {
  const bool is_own = std::ranges::any_of(file.segments(), [&](const Segment& segment) {
    return address - segment.address.value < segment.memory_size;
  });
  const std::optional<ElfAddress> start =
      file.address_of_mapping(mapping_offset, mapping_limit - mapping_start);
  return is_own || !start ? 0 : mapping_start - start->value;
}

}  // namespace unspool::elf
