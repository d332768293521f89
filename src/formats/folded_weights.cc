#include "formats/folded_weights.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "formats/text_lines.h"
#include "profile/builder.h"

namespace unspool::formats {

std::optional<Weight> take_weight(std::string_view& line) {
  const size_t start = line.find_last_not_of("0123456789.eE+-") + 1;
  const std::string_view stack = trim_blanks(line.substr(0, start));
  const std::string_view digits = line.substr(start);
  if ((stack.size() == start && start != 0) || digits.starts_with('-')) return std::nullopt;
  const auto parses = [&](auto& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  std::optional<Weight> weight;
  if (uint64_t whole = 0; parses(whole)) {
    weight = whole;
  } else if (double real = 0; parses(real)) {
    weight = real;
  }
  if (weight) line = stack;
  return weight;
}

int32_t decimals_for(std::span<const Weight> weights) {
  // This leaves room to merge thousands of such files, and a browser's numbers hold it exactly.
  constexpr Weight kLargestScaledSum = 1e15;
  constexpr int32_t kStep = 3;  // Thousands, so that the digits stay recognisable.
  const Weight sum = std::reduce(weights.begin(), weights.end());
  const auto are_whole = [&](int32_t decimals) {
    const Weight scale = std::pow(Weight{10}, decimals);
    return std::ranges::all_of(weights, [&](Weight weight) {
      constexpr Weight kRounding = 1e-12;  // Of decimal fractions, in binary.
      return std::abs((weight * scale) - std::round(weight * scale)) <= kRounding * weight * scale;
    });
  };
  if (sum <= profile::kMostTotalValue && are_whole(0)) return 0;
  const auto most =
      kStep * static_cast<int32_t>(std::floor(std::log10(kLargestScaledSum / sum) / kStep));
  int32_t decimals = std::min(kStep, most);
  while (decimals < most && !are_whole(decimals)) decimals += kStep;
  return decimals;
}

}  // namespace unspool::formats
