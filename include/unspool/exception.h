#pragma once

#include <cstdint>
#include <exception>
#include <string>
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

// What Unspool throws: what went wrong and, where it is known, what to do about it.
class Exception : public std::exception {
 public:
  Exception(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  ErrorKind kind() const { return kind_; }
  const char* what() const noexcept override { return message_.c_str(); }
  // May be empty.
  const std::string& remedy() const { return remedy_; }
  // The errno behind it, or zero.
  int error_number() const { return error_number_; }

 protected:
  ErrorKind kind_;
  int error_number_ = 0;
  std::string message_;
  std::string remedy_;
};

}  // namespace unspool
