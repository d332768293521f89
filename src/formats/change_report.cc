#include "formats/change_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.h"
#include "formats/frame_columns.h"
#include "formats/wording.h"
#include "profile/builder.h"

namespace unspool::formats {
namespace {

using namespace profile;

Unit unit_of(const Comparison& comparison) { return comparison.profile.events.front().unit; }

std::string_view unit_name(const Comparison& comparison) {
  return kUnitNames[static_cast<size_t>(unit_of(comparison))];
}

// A mean of small counts has a fraction that matters. Most brief calls have no sample at all.
std::string format_mean(double mean, const Comparison& comparison) {
  const Unit unit = unit_of(comparison);
  const double steps = comparison.basis == Basis::call ? 10'000 : 100;
  if (is_count(unit) && mean < 100) return fmt::format("{:.3g}", std::round(steps * mean) / steps);
  return format_value(std::llround(std::min(mean, 0x1p62)), unit);
}

std::string describe_runs(const Comparison& comparison) {
  const auto [before, after] = comparison.design.sides;
  if (comparison.basis == Basis::call) {
    return fmt::format("{} other calls against the {} chosen",
                       format_count(std::llround(before.sum)),
                       format_count(std::llround(after.sum)));
  }
  return fmt::format("{} run{} against {}{}", before.runs, before.runs == 1 ? "" : "s", after.runs,
                     comparison.design.is_paired ? ", in turns" : "");
}

void write_row(const Comparison& comparison, const Changes& changes, const Change& change,
               const ShownFunction& frame, const ByteSink& sink) {
  JsonWriter json(sink);
  write_frame(json.open('{'), frame);
  json.member("before", change.before).member("after", change.after);
  json.member("change", change.growth())
      .member("change_percent", changes.relative(change.growth()));
  json.member("noise", change.noise).member("beyond_noise", change.is_beyond_noise());
  json.member("event", comparison.event_name);
  json.member("unit", comparison.basis == Basis::share ? "percent" : unit_name(comparison));
  json.member("per", kBasisNames[static_cast<size_t>(comparison.basis)]).close();
}

}  // namespace

std::string format_compared(const Comparison& comparison, double amount) {
  if (comparison.basis == Basis::share) return fmt::format("{:.2f}%", amount);
  return format_mean(amount, comparison) + (comparison.basis == Basis::second ? "/s" : "");
}

std::string format_growth(const Comparison& comparison, double growth) {
  return (growth < 0 ? "-" : "+") + format_compared(comparison, std::abs(growth));
}

std::string describe_comparison(const Comparison& comparison, const Changes& changes) {
  const std::string prefix = event_prefix({comparison.event_name});
  if (comparison.basis == Basis::share) {
    return fmt::format("{}shares of each side's own total; {}", prefix, describe_runs(comparison));
  }
  const Unit unit = unit_of(comparison);
  return fmt::format("{}{} → {}{} in a {} ({:+.1f}%); {}", prefix,
                     format_mean(changes.total.before, comparison),
                     format_mean(changes.total.after, comparison),
                     is_count(unit) ? fmt::format(" {}", unit_name(comparison)) : "",
                     kBasisNames[static_cast<size_t>(comparison.basis)],
                     changes.relative(changes.total.growth()), describe_runs(comparison));
}

std::string change_table(const Comparison& comparison, const Changes& changes,
                         const FrameTable& frames, const ChangeOptions& options) {
  std::vector<Change> rows = changes.rows;
  rows.resize(std::min(rows.size(), options.rows));
  std::ranges::stable_sort(rows, std::greater(), &Change::growth);
  if (comparison.basis != Basis::share) rows.insert(rows.begin(), changes.total);
  const ShownFunction total{.name = "[total]", .kind = FrameKind::marker};

  std::string lines;
  TextTable table({"Before", "After", "Change", "Of total", "Noise", ""},
                  {options.granularity == Granularity::object ? "Object" : "Function", "Object",
                   source_heading(options.granularity)});
  for (const Change& change : rows) {
    const ShownFunction& frame = change.frame == kNoFrame ? total : frames[change.frame];
    if (options.as_json) {
      write_row(comparison, changes, change, frame, append_to(lines));
      continue;
    }
    const std::string relative = fmt::format("{:+.1f}%", changes.relative(change.growth()));
    table.add(
        {format_compared(comparison, change.before), format_compared(comparison, change.after),
         format_growth(comparison, change.growth()),
         comparison.basis == Basis::share ? "" : relative,
         "±" + format_compared(comparison, change.noise), change.is_beyond_noise() ? "*" : ""},
        {frame.label(), frame.object, source_of(frame)});
  }
  if (options.as_json) return lines;
  return table.text(options.width) + rows_left_out(changes.rows.size(), options.rows);
}

}  // namespace unspool::formats
