#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include "unspool/exception.h"

namespace unspool {

// The only exception that we throw. Expected outcomes on hot paths (no rule, no name) are values.
class Error : public Exception {
 public:
  template <class... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : Exception(kind, fmt::format(format, std::forward<Args>(args)...)) {}

  // "WHAT: No such file or directory", with the kind that `number` implies.
  static Error from_number(int number, std::string_view what);

  template <class... Args>
  static Error from_errno(fmt::format_string<Args...> format, Args&&... args) {
    const int number = errno;
    return from_number(number, fmt::format(format, std::forward<Args>(args)...));
  }

  // Any exception, as an Error.
  static Error from(const std::exception& other);

  [[nodiscard]] Error with_remedy(std::string remedy) const;
  // Puts "CONTEXT: " before the message.
  [[nodiscard]] Error within(std::string_view context) const;
};

}  // namespace unspool
