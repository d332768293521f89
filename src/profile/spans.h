#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string_view>

#include "profile/label_keys.h"

namespace unspool::profile {

constexpr size_t kTraceIdDigits = 32;
constexpr size_t kSpanIdDigits = 16;

// Whether a label of a context is the id of an OpenTelemetry trace or span. Programs may use the
// same keys for anything else.
inline bool is_span_label(std::string_view name, std::string_view value) {
  const size_t digits = name == key::kTrace  ? kTraceIdDigits
                        : name == key::kSpan ? kSpanIdDigits
                                             : 0;
  return value.size() == digits && std::ranges::all_of(value, absl::ascii_isxdigit);
}

// Returns the id that the context has under key::kTrace or key::kSpan, or nothing.
inline std::string_view span_label_in(const Labels& context, std::string_view name) {
  const std::string_view value = label_in(context, name);
  return is_span_label(name, value) ? value : "";
}

}  // namespace unspool::profile
