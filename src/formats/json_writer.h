#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

#include "formats/byte_sink.h"

namespace unspool::formats {

// Streams JSON. A document in memory would cost tens of bytes for each of millions of numbers, and
// a library would recurse over call trees of any depth.
class JsonWriter {
 public:
  explicit JsonWriter(const ByteSink& sink) : sink_(sink) {}

  // `bracket` is '{' or '['.
  JsonWriter& open(char bracket);
  JsonWriter& close();
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text);  // Made printable.
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(std::nullptr_t) { return raw("null"); }
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  JsonWriter& value(Number number) {
    separate();
    fmt::format_to(std::back_inserter(buffer_), "{}", number);
    return *this;
  }
  // A value, or several members, already in JSON.
  JsonWriter& raw(std::string_view json);

  template <class Value>
  JsonWriter& member(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  // An array for which `write(item)` writes each element.
  template <class Range, class Write>
  JsonWriter& array(std::string_view name, const Range& items, const Write& write) {
    key(name).open('[');
    for (const auto& item : items) write(item);
    return close();
  }

 private:
  void separate();

  const ByteSink& sink_;
  std::string buffer_;  // Sent on when it is large, and when the outermost bracket closes.
  std::string closers_;
  bool after_value_ = false;
};

}  // namespace unspool::formats
