#pragma once

// What `diff` prints.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "profile/comparison.h"

namespace unspool::formats {

// In the order of Basis.
constexpr std::array<std::string_view, 4> kBasisNames{"run", "second", "share", "call"};

// "1,250", "3.5 ms/s" or "12.50%", as the comparison's unit and basis ask.
std::string format_compared(const profile::Comparison& comparison, double amount);
// The same, with its sign.
std::string format_growth(const profile::Comparison& comparison, double growth);

// "cpu: 4,000 → 5,000 samples in a run (+25.0%); 5 runs against 5"
std::string describe_comparison(const profile::Comparison& comparison,
                                const profile::Changes& changes);

struct ChangeOptions {
  profile::Granularity granularity = profile::Granularity::source;
  size_t rows = SIZE_MAX;  // The ones that matter most are kept.
  bool as_json = false;    // JSON Lines, a row each.
  size_t width = 0;        // That text should fit in; zero for any.
};

// The total, and then the rows from the most grown to the most shrunk.
std::string change_table(const profile::Comparison& comparison, const profile::Changes& changes,
                         const profile::FrameTable& frames, const ChangeOptions& options);

}  // namespace unspool::formats
