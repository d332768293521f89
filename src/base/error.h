#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace unspool {

enum class ErrorKind : uint8_t {
  usage,        // The request makes no sense.
  bad_input,    // A file is damaged, or past a stated limit.
  not_found,    // A file, process or symbol does not exist.
  permission,   // A right is missing.
  unsupported,  // The kernel, the hardware or Unspool lacks a feature.
  system,       // Any other failed system call.
};

// The only exception that Unspool throws: what went wrong and, where we know, what to do about it.
// Expected outcomes on hot paths (no rule, no name) are values instead.
class Error : public std::exception {
 public:
  template <class... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : kind_(kind), message_(fmt::format(format, std::forward<Args>(args)...)) {}

  // "WHAT: No such file or directory", with the kind that `number` implies.
  static Error from_number(int number, std::string_view what);

  template <class... Args>
  static Error from_errno(fmt::format_string<Args...> format, Args&&... args) {
    const int number = errno;
    return from_number(number, fmt::format(format, std::forward<Args>(args)...));
  }

  [[nodiscard]] Error with_remedy(std::string remedy) const;
  // Puts "CONTEXT: " before the message.
  [[nodiscard]] Error within(std::string_view context) const;

  ErrorKind kind() const { return kind_; }
  int error_number() const { return error_number_; }
  const std::string& remedy() const { return remedy_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  ErrorKind kind_;
  int error_number_ = 0;
  std::string message_;
  std::string remedy_;
};

}  // namespace unspool
