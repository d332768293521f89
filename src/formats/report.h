#pragma once

#include <cstddef>
#include <string>

#include "profile/ranking.h"

namespace unspool::formats {

struct ReportOptions {
  profile::EventId event = 0;
  profile::Granularity granularity = profile::Granularity::function;
  profile::Measure order = profile::Measure::self;
  size_t rows = SIZE_MAX;
  double least_percent = 0;  // Smaller totals are left out.
  bool as_json = false;      // JSON Lines, a row each.
  size_t width = 0;          // That text should fit in; zero for any.
  // For a tree.
  bool inverted = false;
  size_t depth = SIZE_MAX;
};

// The title, the event's total, the quality and the other events, then a blank line.
std::string report_heading(const profile::Profile& profile, profile::EventId event);

std::string frame_table(const profile::Profile& profile, const ReportOptions& options);
std::string thread_table(const profile::Profile& profile, const ReportOptions& options);
std::string call_tree_text(const profile::Profile& profile, const ReportOptions& options);

}  // namespace unspool::formats
