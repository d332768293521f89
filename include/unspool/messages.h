#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace unspool {

enum class Severity : uint8_t {
  warning,   // The result is less than was asked for.
  notice,    // The user should know, though nothing is wrong.
  progress,  // Replaces the previous progress line; an empty one clears it.
  verbose,   // -v
  debug,     // --debug
};

// The library prints nothing. What it has to say goes here, one message at a time, from any thread.
struct Messages {
  std::function<void(Severity, std::string_view)> receive;  // If empty, they are dropped.
  Severity most_detailed = Severity::notice;
};

}  // namespace unspool
