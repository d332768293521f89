#pragma once

#include <optional>

#include "bpf/runtimes/php.h"
#include "elf/file.h"

namespace unspool::runtimes::php {

// Returns nothing if the file is not PHP. Throws if its layout is unknown.
std::optional<abi::php_layout> identify(const elf::File& file);

}  // namespace unspool::runtimes::php
