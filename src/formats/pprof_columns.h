#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "unspool/profile.h"

namespace unspool::formats::pprof {

struct ValueType {
  std::string_view type;
  std::string_view unit;

  bool operator==(const ValueType&) const = default;
};

// What a file says of the values in its samples.
struct Header {
  std::vector<ValueType> sample_types;
  std::string_view default_type;
  ValueType period_type;
  uint64_t period = 0;
  std::vector<profile::Event> noted_events;  // Empty unless Unspool wrote the file.
};

// Where an event's values are found: in column `index`, to be multiplied by `scale`.
struct Column {
  profile::Event event;
  size_t index = 0;
  int64_t scale = 1;
};

// The event to show comes first. A count of samples and the time that they stand for are one event.
std::vector<Column> find_columns(const Header& header);

}  // namespace unspool::formats::pprof
