#pragma once

#include <functional>

#include "base/byte_reader.h"
#include "base/file.h"

namespace unspool::runtimes::dotnet {

// Gives up to `size` bytes from `offset` on, of something in a process, in a file or in our memory.
using Source = std::function<Bytes(uint64_t offset, size_t size)>;

Source source_in(Bytes bytes);
Source source_in(UniqueFd file);

}  // namespace unspool::runtimes::dotnet
