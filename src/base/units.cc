#include "base/units.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "base/clock.h"
#include "base/error.h"

namespace unspool {
namespace {

struct Unit {
  std::string_view name;
  uint64_t size;
};

constexpr std::array kDurationUnits{Unit{"ns", 1},
                                    Unit{"us", kMicrosecond},
                                    Unit{"ms", kMillisecond},
                                    Unit{"s", kSecond},
                                    Unit{"m", 60 * kSecond},
                                    Unit{"min", 60 * kSecond},
                                    Unit{"µs", kMicrosecond},
                                    Unit{"h", 3600 * kSecond},
                                    Unit{"d", 86400 * kSecond}};

constexpr std::array kSizeUnits{
    Unit{"b", 1},     Unit{"k", kKiB},   Unit{"kb", kKiB}, Unit{"kib", kKiB}, Unit{"m", kMiB},
    Unit{"mb", kMiB}, Unit{"mib", kMiB}, Unit{"g", kGiB},  Unit{"gb", kGiB},  Unit{"gib", kGiB}};

// The sum of one or more NUMBER UNIT terms, or a bare number of `bare_unit`s.
std::optional<uint64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                       uint64_t bare_unit) {
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  std::string_view rest = lower;
  double total = 0;
  do {
    const bool first = rest.size() == lower.size();
    double number = 0;
    const auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), number, std::chars_format::fixed);
    if (error != std::errc() || number < 0) return std::nullopt;
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
    const std::string_view name = rest.substr(0, rest.find_first_of("0123456789."));
    rest.remove_prefix(name.size());
    const auto unit = std::ranges::find(units, name, &Unit::name);
    if (unit == units.end() && !(first && name.empty() && rest.empty())) return std::nullopt;
    total += number * static_cast<double>(unit == units.end() ? bare_unit : unit->size);
  } while (!rest.empty());
  if (!std::isfinite(total) || total >= 0x1p63) return std::nullopt;
  return std::llround(total);
}

// Three significant digits, in the largest unit that leaves a whole part.
std::string format_quantity(uint64_t value, std::span<const Unit> ascending) {
  Unit unit = ascending.front();
  for (const Unit& larger : ascending) {
    if (value >= larger.size) unit = larger;
  }
  const double scaled = static_cast<double>(value) / static_cast<double>(unit.size);
  return scaled >= 100 ? fmt::format("{:.0f} {}", scaled, unit.name)
                       : fmt::format("{:.3g} {}", scaled, unit.name);
}

}  // namespace

uint64_t parse_duration(std::string_view text) {
  if (const auto value = parse_quantity(text, kDurationUnits, kSecond)) return *value;
  throw Error(ErrorKind::usage, "'{}' is not a duration", text)
      .with_remedy("write one like 250ms, 10s or 5m");
}

uint64_t parse_size(std::string_view text) {
  if (const auto value = parse_quantity(text, kSizeUnits, 1)) return *value;
  throw Error(ErrorKind::usage, "'{}' is not a size", text)
      .with_remedy("write one like 512K, 64M or 1G");
}

uint64_t parse_count(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  if (!absl::SimpleAtoi(std::string(text), &value) || value < least || value > most) {
    throw Error(ErrorKind::usage, "'{}' is not a whole number from {} to {}", text, least, most);
  }
  return value;
}

std::string format_duration(uint64_t nanoseconds) {
  return format_quantity(nanoseconds, std::span(kDurationUnits).first(4));
}

std::string format_size(uint64_t bytes) {
  constexpr std::array kUnits{Unit{"B", 1}, Unit{"KiB", kKiB}, Unit{"MiB", kMiB},
                              Unit{"GiB", kGiB}};
  return format_quantity(bytes, kUnits);
}

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace unspool
