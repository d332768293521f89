#pragma once

#include <optional>

#include "bpf/runtimes/ruby/objects.h"
#include "elf/file.h"

namespace unspool::runtimes::ruby {

// Returns nothing if the file is not Ruby. Throws if its layout is unknown.
std::optional<abi::ruby_layout> identify(const elf::File& file);

}  // namespace unspool::runtimes::ruby
