#include "formats/json_writer.h"

#include <utility>

#include "base/text.h"
#include "base/units.h"

namespace unspool::formats {

void JsonWriter::separate() {
  if (buffer_.size() > 64 * kKiB) sink_(std::exchange(buffer_, {}));
  if (std::exchange(after_value_, true)) buffer_ += ',';
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  buffer_ += bracket;
  closers_ += bracket == '{' ? '}' : ']';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close() {
  buffer_ += closers_.back();
  closers_.pop_back();
  after_value_ = true;
  if (closers_.empty()) sink_(std::exchange(buffer_, {}) + '\n');
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  buffer_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate();
  buffer_ += '"';
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') buffer_ += '\\';
    buffer_ += c;
  }
  buffer_ += '"';
  return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  buffer_ += json;
  return *this;
}

}  // namespace unspool::formats
