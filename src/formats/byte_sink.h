#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace unspool::formats {

// Receives a file's bytes, piece by piece.
using ByteSink = std::function<void(std::string_view)>;

inline ByteSink append_to(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

}  // namespace unspool::formats
