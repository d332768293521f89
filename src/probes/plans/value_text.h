#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/byte_reader.h"
#include "probes/plans/plan.h"

namespace unspool::probes {

enum class Notation : uint8_t { text, json };

// What a plan fetched for one event.
struct Fetched {
  uint64_t kept = 0;
  ByteSpan data;

  // The bytes of a fetched string, and whether they are all of it.
  struct Text {
    std::string_view bytes;
    bool is_whole = true;
  };

  bool has(const Storage& storage) const;
  // Each returns none if the value could not be read.
  std::optional<Text> text(const Storage& storage) const;
  std::optional<uint8_t> byte(const Storage& storage, uint64_t offset) const;
};

// Appends the column's value as its type alone would have it. Returns false if only the start of it
// was fetched.
bool append_value(std::string& out, const Column& column, const Fetched& fetched,
                  Notation notation);

// Appends `text` in double quotes, with control characters escaped. Broken UTF-8 is escaped in text
// notation, and becomes U+FFFD in JSON.
void append_quoted(std::string& out, std::string_view text, Notation notation);

}  // namespace unspool::probes
