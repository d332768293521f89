#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace unspool {

constexpr uint64_t kKiB = 1024;
constexpr uint64_t kMiB = 1024 * kKiB;
constexpr uint64_t kGiB = 1024 * kMiB;

// Returns the least multiple of `unit` that is not below `value`. A unit of 0 counts as 1, as an
// alignment of 0 does in ELF.
constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
  return unit == 0 ? value : (value + unit - 1) / unit * unit;
}

// Nanoseconds from "250ms", "1.5s" or "1h30m". A bare number counts seconds.
uint64_t parse_duration(std::string_view text);

// Bytes from "512", "64K", "1.5M" or "2GiB"; all are powers of 1024.
uint64_t parse_size(std::string_view text);

// A whole number from `least` to `most`.
uint64_t parse_count(std::string_view text, uint64_t least, uint64_t most);

std::string format_duration(uint64_t nanoseconds);  // "1.25 ms"
std::string format_size(uint64_t bytes);            // "3.5 MiB"
std::string format_count(uint64_t count);           // "12,345"

}  // namespace unspool
