#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "unspool/messages.h"

namespace unspool {

// Where messages go: only the command line prints. May be used from any thread.
class Log {
 public:
  using Sink = std::function<void(Severity, std::string_view)>;

  Log() = default;  // Discards everything.
  Log(Severity most_detailed, Sink sink) : most_detailed_(most_detailed), sink_(std::move(sink)) {}
  explicit Log(const Messages& messages) : Log(messages.most_detailed, messages.receive) {}

  // For the public API, whose objects each keep a Log of their own.
  Messages messages() {
    return {[this](Severity severity, std::string_view text) { write(severity, text); },
            most_detailed_};
  }

  bool shows(Severity severity) const { return sink_ && severity <= most_detailed_; }

  // A warning or notice with the same text as an earlier one is dropped.
  void write(Severity severity, std::string_view text);

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    write_formatted(Severity::warning, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void notice(fmt::format_string<Args...> format, Args&&... args) {
    write_formatted(Severity::notice, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void progress(fmt::format_string<Args...> format, Args&&... args) {
    write_formatted(Severity::progress, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void verbose(fmt::format_string<Args...> format, Args&&... args) {
    write_formatted(Severity::verbose, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void debug(fmt::format_string<Args...> format, Args&&... args) {
    write_formatted(Severity::debug, format, fmt::make_format_args(args...));
  }

 private:
  void write_formatted(Severity severity, fmt::string_view format, fmt::format_args args);

  Severity most_detailed_ = Severity::progress;
  Sink sink_;
  std::mutex mutex_;
  std::set<std::string, std::less<>> said_;
};

}  // namespace unspool
