#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace unspool::formats {

// Numbers distinct strings, from the empty one at zero. They are kept printable, since every format
// demands UTF-8.
class StringTable {
 public:
  StringTable() { index(""); }

  uint32_t index(std::string_view text) {
    const auto [entry, added] = indices_.try_emplace(printable(text), strings_.size());
    if (added) strings_.push_back(entry->first);
    return entry->second;
  }

  const std::vector<std::string>& strings() const { return strings_; }

 private:
  absl::flat_hash_map<std::string, uint32_t> indices_;
  std::vector<std::string> strings_;
};

}  // namespace unspool::formats
