#include "probes/plans/errno_names.h"

#include <array>
#include <cstring>

namespace unspool::probes {
namespace {

// These numbers are internal to the kernel, and come from its include/linux/errno.h.
constexpr int64_t kFirstInternal = 512;
constexpr std::array<std::string_view, 13> kInternal{"ERESTARTSYS",
                                                     "ERESTARTNOINTR",
                                                     "ERESTARTNOHAND",
                                                     "ENOIOCTLCMD",
                                                     "ERESTART_RESTARTBLOCK",
                                                     "EPROBE_DEFER",
                                                     "EOPENSTALE",
                                                     "ENOPARAM",
                                                     "",
                                                     "EBADHANDLE",
                                                     "ENOTSYNC",
                                                     "EBADCOOKIE",
                                                     "ENOTSUPP"};
constexpr int64_t kEndOfInternal = kFirstInternal + static_cast<int64_t>(kInternal.size());

}  // namespace

std::string_view errno_name(int64_t number) {
  if (number <= 0 || number >= kEndOfInternal) return {};
  if (number >= kFirstInternal) return kInternal[static_cast<size_t>(number - kFirstInternal)];
  const char* name = strerrorname_np(static_cast<int>(number));
  return name != nullptr ? name : "";
}

std::optional<int64_t> errno_number(std::string_view name) {
  for (int64_t number = 1; number < kEndOfInternal && !name.empty(); ++number) {
    if (errno_name(number) == name) return number;
  }
  return std::nullopt;
}

}  // namespace unspool::probes
