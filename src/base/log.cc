#include "base/log.h"

namespace unspool {

// Bounds the memory of a process that runs for months; after that, a warning may repeat.
constexpr size_t kMaxRemembered = 4096;

void Log::write(Severity severity, std::string_view text) {
  if (!shows(severity)) return;
  const std::scoped_lock lock(mutex_);
  if (severity <= Severity::notice) {
    if (said_.size() == kMaxRemembered) said_.clear();
    if (!said_.emplace(text).second) return;
  }
  sink_(severity, text);
}

void Log::write_formatted(Severity severity, fmt::string_view format, fmt::format_args args) {
  if (shows(severity)) write(severity, fmt::vformat(format, args));
}

}  // namespace unspool
