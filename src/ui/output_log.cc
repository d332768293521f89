#include "ui/output_log.h"

#include <utility>

#include "base/text.h"

namespace unspool::ui {

void OutputLog::add_output(std::string_view bytes) {
  constexpr size_t kTabStop = 8;
  const std::scoped_lock lock(mutex_);
  for (const char byte : bytes) {
    if (is_escaped(byte) || byte == '\a') continue;
    const bool was_returned = std::exchange(has_returned_, byte == '\r');
    if (byte == '\r') continue;
    if (was_returned && byte != '\n') unfinished_.clear();
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (byte == '\n' || unfinished_.size() >= kMostLineBytes + (continues_character ? 3 : 0)) {
      add_line(std::exchange(unfinished_, {}));
    }
    if (byte == '\t') {
      unfinished_.append(kTabStop - (unfinished_.size() % kTabStop), ' ');
    } else if (byte != '\n') {
      unfinished_ += byte;
    }
  }
}

// The sequences of ECMA-48. A line's end also ends one, so that binary output hides little.
bool OutputLog::is_escaped(char byte) {
  const Escape before = byte == '\n' ? Escape::none : escape_;
  if (byte == '\033') {
    escape_ = Escape::started;
    return true;
  }
  switch (before) {
    case Escape::none: escape_ = Escape::none; break;
    case Escape::started:
      if (byte >= '0') {
        escape_ = byte == '[' ? Escape::control : byte == ']' ? Escape::text : Escape::none;
      }
      break;
    case Escape::control: escape_ = byte >= '@' ? Escape::none : before; break;
    case Escape::text: escape_ = byte == '\a' ? Escape::none : before; break;
  }
  return before != Escape::none;
}

void OutputLog::add_message(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  for (size_t end = 0; end != text.npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    add_line(text.substr(0, end));
  }
}

void OutputLog::add_line(std::string_view text) {
  if (lines_.size() == kMostLines) lines_.pop_front();
  lines_.push_back(printable(text));
}

size_t OutputLog::size() const {
  const std::scoped_lock lock(mutex_);
  return lines_.size() + (unfinished_.empty() ? 0 : 1);
}

std::vector<std::string> OutputLog::lines(size_t first, size_t count) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> result;
  for (size_t i = first; i <= lines_.size() && result.size() < count; ++i) {
    result.push_back(i < lines_.size() ? lines_[i] : printable(unfinished_));
  }
  return result;
}

}  // namespace unspool::ui
