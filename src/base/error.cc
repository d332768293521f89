#include "base/error.h"

#include <system_error>

namespace unspool {
namespace {

ErrorKind kind_of(int number) {
  switch (number) {
    case EPERM:
    case EACCES: return ErrorKind::permission;
    case ENOENT:
    case ESRCH: return ErrorKind::not_found;
    case ENOSYS:
    case EOPNOTSUPP: return ErrorKind::unsupported;
    default: return ErrorKind::system;
  }
}

}  // namespace

Error Error::from_number(int number, std::string_view what) {
  Error error(kind_of(number), "{}: {}", what, std::generic_category().message(number));
  error.error_number_ = number;
  if (number == EMFILE) error.remedy_ = "raise the hard 'ulimit -n'";
  return error;
}

Error Error::from(const std::exception& other) {
  const auto* error = dynamic_cast<const Error*>(&other);
  return error != nullptr ? *error : Error(ErrorKind::system, "{}", other.what());
}

Error Error::with_remedy(std::string remedy) const {
  Error error = *this;
  // Any call can run out of descriptors, and the caller's advice is seldom meant for that.
  if (error_number_ == EMFILE && remedy.find("ulimit -n") == std::string::npos) return error;
  error.remedy_ = std::move(remedy);
  return error;
}

Error Error::within(std::string_view context) const {
  Error error = *this;
  error.message_ = fmt::format("{}: {}", context, message_);
  return error;
}

}  // namespace unspool
