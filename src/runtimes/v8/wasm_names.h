#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "runtimes/memory.h"

namespace unspool::runtimes::v8 {

// Returns the names of a WebAssembly module's functions, by their indices. The module's `size`
// bytes are at `address`. It has names only if its compiler wrote a "name" section.
absl::flat_hash_map<uint32_t, std::string> read_wasm_names(const Memory& memory, uint64_t address,
                                                           uint64_t size);

}  // namespace unspool::runtimes::v8
