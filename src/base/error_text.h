#pragma once

#include <string>

#include "base/error.h"

namespace unspool {

// The message and any remedy, on one line.
inline std::string in_full(const Error& error) {
  return error.remedy().empty() ? error.what()
                                : fmt::format("{}; {}", error.what(), error.remedy());
}

}  // namespace unspool
