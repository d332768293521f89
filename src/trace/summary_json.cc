#include <fmt/format.h>

#include "probes/plans/decoded_text.h"
#include "trace/json.h"
#include "trace/summary_rows.h"

namespace unspool::trace {
namespace {

void append_key(std::string& out, const SummaryRow& row, const probes::Fetched& key) {
  FieldNotes notes;
  JsonList members(out += R"(,"key":{)");
  for (const probes::Column& column : row.plan->columns) {
    if (!column.meaning.is_behind_pointer()) {
      append_field(members, column, key, notes);
      continue;
    }
    append_string(members.next(), column.key);
    if (!probes::append_decoded(out += ':', column, key, probes::Notation::json)) out += "null";
  }
  if (row.plan->shows_stack) append_frames(members.next() += R"("stack":)", row.stack);
  notes.append_to(out += '}');
}

void append_distribution(std::string& out, const Distribution& values, std::string_view unit) {
  out += fmt::format(R"(,"total{}":{})", unit, values.total());
  for (const auto& [name, percent] : kPercentiles)
    out += fmt::format(R"(,"{}{}":{})", name, unit, values.percentile(percent));
  JsonList ranges(out += R"(,"histogram":[)");
  for (const Distribution::Range& range : values.ranges()) {
    ranges.next() += fmt::format(R"({{"from{0}":{1},"to{0}":{2},"count":{3}}})", unit, range.from,
                                 range.to, range.count);
  }
  out += ']';
}

}  // namespace

std::string summary_as_json(std::span<const SummaryRow> rows, std::optional<uint64_t> time_ns) {
  std::string out;
  for (const SummaryRow& row : rows) {
    out += R"({"probe":)";
    if (row.probe.empty()) {
      out += "null";
    } else {
      append_string(out, row.probe);
    }
    if (time_ns) out += fmt::format(R"(,"time_ns":{})", *time_ns);
    if (!row.key) {
      out += R"(,"key":null,"other":true)";
    } else if (!row.plan->columns.empty() || row.plan->shows_stack) {
      append_key(out, row, *row.key);
    }
    out += fmt::format(R"(,"count":{})", row.totals.count);
    if (row.plan->summed) out += fmt::format(R"(,"sum":{})", row.sum());
    if (row.totals.unread > 0) out += fmt::format(R"(,"unread":{})", row.totals.unread);
    if (const auto& measured = row.plan->measured)
      append_distribution(out, Distribution(row.totals), measured->is_time ? "_ns" : "");
    out += "}\n";
  }
  return out;
}

}  // namespace unspool::trace
