#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "bpf/runtimes/return_search.h"
#include "elf/file.h"
#include "unwind/call_frame_info.h"

// Finds what a stripped runtime has no symbol for, from its constants and its machine code. The
// code is not decoded, so the results include some nonsense, which callers must be able to tell.
namespace unspool::runtimes {

// Returns `size` bytes from the first place in the file's constants that starts with `start`, and
// that `is_wanted`. The search begins at `from`, if that is given.
Bytes search_constants(const elf::File& file, std::string_view start, size_t size,
                       const std::function<bool(std::string_view)>& is_wanted,
                       std::optional<ElfAddress> from = std::nullopt);
// Does the same among the first values of its variables.
Bytes search_variables(const elf::File& file, std::string_view start, size_t size);

// Returns what `size` bytes of code call or jump to, other than through a pointer or a short jump.
std::vector<ElfAddress> calls_from(const elf::File& file, ElfAddress code, size_t size);
// Returns the addresses of the data that they use.
std::vector<ElfAddress> data_used_by(const elf::File& file, ElfAddress code, size_t size);

// Returns the extent of the function that the file exports by that name.
std::optional<unwind::AddressRange> exported_function(const elf::File& file,
                                                      const unwind::CallFrameInfo& frame_info,
                                                      std::string_view name);

// Returns the segment that has `function` in it.
abi::code_range code_around(const elf::File& file, ElfAddress function);

}  // namespace unspool::runtimes
