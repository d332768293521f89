#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace unspool::formats {

// Receives a file's bytes, piece by piece.
using Sink = std::function<void(std::string_view)>;

inline Sink append_to(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

}  // namespace unspool::formats
