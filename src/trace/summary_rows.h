#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "naming/stack_names.h"
#include "probes/watch_list.h"
#include "trace/distribution.h"

namespace unspool::trace {

constexpr std::array<std::pair<std::string_view, unsigned>, 4> kPercentiles{
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

// One row of a summary, ready to be written.
struct SummaryRow {
  std::string_view probe;              // Empty in an "other" row that spans several.
  const probes::Plan* plan = nullptr;  // Says what the key is, and what was added up.
  std::optional<probes::Fetched> key;  // None in the "other" row.
  naming::NamedStack stack;
  triggers::Totals totals;

  Number sum() const;
};

struct RowOptions {
  uint64_t most_rows = UINT64_MAX;  // The rest go into the "other" row.
  bool tells_calls_apart = true;    // Stacks that differ only within functions get a row each.
};

// Joins the rows of overloads, clones and inlined copies, and puts the greatest first and "other"
// last. `probe_names` is by watch, and `names` must have prepared the stacks. The rows refer to all
// the arguments.
std::vector<SummaryRow> rows_of(const triggers::Summary& summary,
                                std::span<const probes::Watch> watches,
                                std::span<const std::string> probe_names,
                                const naming::StackNames& names, const RowOptions& options);

// `sum_name` is the field that was summed. Each of these functions ends its lines.
std::string summary_as_text(std::span<const SummaryRow> rows, std::string_view sum_name,
                            bool names_probes);
std::string summary_as_histograms(std::span<const SummaryRow> rows, std::string_view sum_name);
// Each row gets `time_ns`, if that is given.
std::string summary_as_json(std::span<const SummaryRow> rows, std::optional<uint64_t> time_ns);

}  // namespace unspool::trace
