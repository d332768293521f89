#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace unspool::formats {

// Gives the next piece of some input, which lasts until the next call; an empty one at the end.
using Source = std::function<std::string_view()>;

// `bytes` must outlive the result.
Source from_memory(std::string_view bytes);

// A file or pipe. Throws at once if the file is larger than `limit`, and later if the pipe is.
Source open_source(const std::string& path, uint64_t limit);

// At least `size` bytes from the start, if there are that many. `source` will still give them.
std::string peek(Source& source, size_t size);

std::string read_all(const Source& source);

}  // namespace unspool::formats
