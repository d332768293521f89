#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "profile/comparison.h"

namespace unspool::formats {

// The few lines that end a recording: a heading, then the functions with the most cost of their
// own, or for memory and probes their callers. Empty if the event has no samples.
std::string hottest_functions(const profile::Profile& profile, profile::EventId event,
                              size_t rows = 10);

struct ReportOptions {
  profile::EventId event = 0;
  profile::Granularity granularity = profile::Granularity::function;
  profile::Measure order = profile::Measure::self;
  size_t rows = SIZE_MAX;
  bool inverted = false;     // For a tree.
  double least_percent = 0;  // Smaller totals are left out.
};

// The title, the event's total, the quality and the other events, then a blank line.
std::string report_heading(const profile::Profile& profile, profile::EventId event);

std::string frame_table(const profile::Profile& profile, const ReportOptions& options);
std::string thread_table(const profile::Profile& profile, const ReportOptions& options);
std::string call_tree_text(const profile::Profile& profile, const ReportOptions& options);

std::string change_table(std::span<const profile::Change> changes,
                         const profile::FrameTable& frames, size_t rows);

}  // namespace unspool::formats
