#include "trace/summary_rows.h"

#include <algorithm>
#include <map>

#include "probes/plans/summary_key.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

std::string identity_of(const SummaryRow& row, const RowOptions& options) {
  std::string identity = probes::key_identity(row.plan->columns, row.key.value());
  if (!row.stack) return identity;
  if (options.tells_calls_apart) {
    append_stack(identity, row.stack);
    return identity;
  }
  for (const naming::NamedFrame& frame : *row.stack) {
    for (const naming::NamedFrame::Function& function : frame.functions)
      identity += function.label + '\n';
  }
  return identity;
}

void join(SummaryRow& row, const SummaryRow& more) {
  row.totals += more.totals;
  if (row.probe != more.probe) row.probe = "";
  // An inlined copy has no duration, but the function that it shares a row with does.
  if (row.plan->measured || !more.plan->measured) return;
  row.plan = more.plan;
  if (row.key) row.key = more.key;
}

std::pair<Number, uint64_t> weight_of(const SummaryRow& row) {
  const bool has_times = row.plan->measured && row.plan->measured->is_time;
  return {row.plan->summed ? row.sum()
          : has_times      ? Distribution(row.totals).total()
                           : 0,
          row.totals.count};
}

}  // namespace

Number SummaryRow::sum() const {
  const bool is_signed = plan->summed && plan->summed->is_signed;
  return is_signed ? Number{static_cast<int64_t>(totals.sum)} : Number{totals.sum};
}

std::vector<SummaryRow> rows_of(const triggers::Summary& summary,
                                std::span<const probes::Watch> watches,
                                std::span<const std::string> probe_names,
                                const naming::StackNames& names, const RowOptions& options) {
  std::map<std::pair<std::string_view, std::string>, SummaryRow> by_key;
  for (const triggers::Summary::Row& raw : summary.rows) {
    const SummaryRow row{probe_names[raw.site], &watches[raw.site].plan,
                         probes::Fetched{raw.kept, raw.data}, names.find(raw.stack), raw.totals};
    const auto [known, is_new] = by_key.try_emplace({row.probe, identity_of(row, options)}, row);
    if (!is_new) join(known->second, row);
  }
  std::vector<std::pair<std::pair<Number, uint64_t>, SummaryRow*>> ranked;
  ranked.reserve(by_key.size());
  for (auto& [key, row] : by_key) ranked.emplace_back(weight_of(row), &row);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });

  std::vector<SummaryRow> rows;
  std::optional<SummaryRow> other;
  const auto add_to_other = [&](const SummaryRow& row) {
    if (!other) other = SummaryRow{row.probe, row.plan};
    join(*other, row);
  };
  for (const auto& [weight, row] : ranked) {
    if (rows.size() < options.most_rows) {
      rows.push_back(std::move(*row));
    } else {
      add_to_other(*row);
    }
  }
  for (const auto& [site, totals] : summary.others)
    add_to_other({.probe = probe_names[site], .plan = &watches[site].plan, .totals = totals});
  if (other) rows.push_back(*std::move(other));
  return rows;
}

}  // namespace unspool::trace
