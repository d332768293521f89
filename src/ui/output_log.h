#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace unspool::ui {

// The latest lines of a command's output and of our own messages, made safe to draw. May be used
// from any thread.
class OutputLog {
 public:
  static constexpr size_t kMostLines = 10'000;
  static constexpr size_t kMostLineBytes = 1000;  // A longer line goes on in the next.

  // Bytes as written to a terminal, in pieces of any size. Escape sequences are dropped, and a
  // carriage return starts its line again.
  void add_output(std::string_view bytes);
  void add_message(std::string_view text);

  // With the line that is not finished.
  size_t size() const;
  std::vector<std::string> lines(size_t first, size_t count) const;

 private:
  enum class Escape : uint8_t { none, started, control, text };

  bool is_escaped(char byte);
  void add_line(std::string_view text);

  mutable std::mutex mutex_;
  std::deque<std::string> lines_;
  std::string unfinished_;
  bool has_returned_ = false;
  Escape escape_ = Escape::none;
};

}  // namespace unspool::ui
