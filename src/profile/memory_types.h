#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// Servers know memory profiles by the names that Go's have.
namespace unspool::profile {

struct MemoryType {
  std::string_view event;
  std::string_view usual_name;
};

inline constexpr auto kMemoryTypes = std::to_array<MemoryType>({
    {"alloc", "alloc_space"},
    {"alloc-blocks", "alloc_objects"},
    {"leaks", "inuse_space"},
    {"leaks-blocks", "inuse_objects"},
    {"growth", "growing_space"},
    {"peak", "peak_space"},
});

// The period of each such type is this, in bytes.
constexpr std::string_view kMemoryPeriodType = "space";

inline bool is_memory_type(std::string_view name) {
  return std::ranges::count(kMemoryTypes, name, &MemoryType::usual_name) > 0;
}

}  // namespace unspool::profile
