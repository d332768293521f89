#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "probes/plans/decoded_text.h"
#include "trace/summary_rows.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

constexpr uint64_t kBarWidth = 40;
constexpr size_t kWidestPadding = 60;
constexpr std::string_view kOther = "(other)";

using Cells = std::vector<std::string>;

std::string amount_text(Number number, const std::optional<probes::Amount>& amount) {
  const Number magnitude = number < 0 ? -number : number;
  if (magnitude > UINT64_MAX) return fmt::to_string(number);
  const auto format = amount && amount->is_time ? format_duration : format_count;
  return (number < 0 ? "-" : "") + format(static_cast<uint64_t>(magnitude));
}

std::string key_text(const probes::Column& column, const probes::Fetched& key) {
  std::string text;
  probes::append_for_people(text, column, key);
  return text;
}

std::string unread_text(const SummaryRow& row) {
  return row.totals.unread == 0 ? "" : fmt::format("({} unread)", format_count(row.totals.unread));
}

void append_stack_of(std::string& text, const SummaryRow& row) {
  if (row.key && row.plan->shows_stack) append_stack(text, row.stack);
}

std::string bars(const Distribution& values, const std::optional<probes::Amount>& amount) {
  const std::vector<Distribution::Range> ranges = values.ranges();
  const uint64_t most = std::ranges::max(ranges, {}, &Distribution::Range::count).count;
  std::vector<std::pair<std::string, std::string>> bounds;
  size_t width = 9;
  for (const Distribution::Range& range : ranges) {
    // A range of whole numbers is clearer with its last member than with the one after.
    const Number last = amount && amount->is_time ? range.to : range.to - 1;
    bounds.emplace_back(amount_text(range.from, amount),
                        last == range.from ? "" : amount_text(last, amount));
    width = std::max({width, bounds.back().first.size(), bounds.back().second.size()});
  }
  std::string text;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const std::string bar(((ranges[i].count * kBarWidth) + most - 1) / most, '#');
    const auto& [first, last] = bounds[i];
    text += fmt::format("  {:>{}} {} {:<{}} {:>11}{}{}\n", first, width, last.empty() ? ' ' : '-',
                        last, width, format_count(ranges[i].count), bar.empty() ? "" : " ", bar);
  }
  return text;
}

std::string title_of(const SummaryRow& row) {
  Cells words;
  if (!row.probe.empty()) words.push_back(printable(row.probe));
  if (!row.key) words.emplace_back(kOther);
  for (const probes::Column& column : row.plan->columns) {
    if (row.key) words.push_back(printable(column.key) + "=" + key_text(column, *row.key));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace

std::string summary_as_text(std::span<const SummaryRow> rows, std::string_view sum_name,
                            bool names_probes) {
  if (rows.empty()) return "";
  std::vector<Cells> table{{"COUNT"}};
  if (!sum_name.empty()) table[0].push_back(fmt::format("SUM({})", printable(sum_name)));
  const size_t numbers = table[0].size();
  if (names_probes) table[0].emplace_back("PROBE");
  for (const probes::Column& column : rows[0].plan->columns)
    table[0].push_back(printable(column.key));

  for (const SummaryRow& row : rows) {
    Cells& cells = table.emplace_back(Cells{format_count(row.totals.count)});
    if (!sum_name.empty()) cells.push_back(amount_text(row.sum(), row.plan->summed));
    if (names_probes && !row.probe.empty()) cells.push_back(printable(row.probe));
    if (!row.key) cells.emplace_back(kOther);
    for (const probes::Column& column : row.plan->columns) {
      if (row.key) cells.push_back(key_text(column, *row.key));
    }
    cells.push_back(unread_text(row));
  }

  std::vector<size_t> widths;
  for (const Cells& cells : table) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::clamp(cells[i].size(), widths[i], kWidestPadding);
  }
  std::string text;
  for (size_t line = 0; line < table.size(); ++line) {
    for (size_t i = 0; i < table[line].size(); ++i) {
      text += i < numbers ? fmt::format("{:>{}}  ", table[line][i], widths[i])
                          : fmt::format("{:{}}  ", table[line][i], widths[i]);
    }
    end_line(text);
    if (line > 0) append_stack_of(text, rows[line - 1]);
  }
  return text;
}

std::string summary_as_histograms(std::span<const SummaryRow> rows, std::string_view sum_name) {
  std::string text;
  for (const SummaryRow& row : rows) {
    const probes::Plan& plan = *row.plan;
    const Distribution values(row.totals);
    text += fmt::format("{}{}: {} {}{}", text.empty() ? "" : "\n", title_of(row),
                        format_count(row.totals.count), plan.measures_duration ? "call" : "hit",
                        row.totals.count == 1 ? "" : "s");
    if (values.count() > 0)
      text += fmt::format(", {} in all", amount_text(values.total(), plan.measured));
    if (plan.summed)
      text +=
          fmt::format(", sum of {} {}", printable(sum_name), amount_text(row.sum(), plan.summed));
    end_line(text += " " + unread_text(row));
    append_stack_of(text, row);
    if (values.count() == 0) continue;
    text += "  mean " + amount_text(values.total() / values.count(), plan.measured);
    for (const auto& [name, percent] : kPercentiles)
      text += fmt::format(", {} {}", name, amount_text(values.percentile(percent), plan.measured));
    text += '\n' + bars(values, plan.measured);
  }
  return text;
}

}  // namespace unspool::trace
