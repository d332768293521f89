#pragma once

#include <optional>

#include "bpf/runtimes/v8.h"
#include "elf/file.h"

namespace unspool::runtimes::v8 {

// Reads the v8dbg_ constants that Node.js exports for debuggers. Returns nothing if the file has no
// such constants; throws if they describe a V8 that the walker does not know.
std::optional<abi::v8_layout> read_layout(const elf::File& file);

}  // namespace unspool::runtimes::v8
