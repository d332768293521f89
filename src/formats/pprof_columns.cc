#include "formats/pprof_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/units.h"

namespace unspool::formats::pprof {
namespace {

using namespace profile;

struct KnownUnit {
  std::string_view name;
  Unit unit;
  int64_t scale;
};

constexpr std::array kKnownUnits{
    KnownUnit{"nanoseconds", Unit::nanoseconds, 1},
    KnownUnit{"ns", Unit::nanoseconds, 1},
    KnownUnit{"microseconds", Unit::nanoseconds, kMicrosecond},
    KnownUnit{"us", Unit::nanoseconds, kMicrosecond},
    KnownUnit{"milliseconds", Unit::nanoseconds, kMillisecond},
    KnownUnit{"ms", Unit::nanoseconds, kMillisecond},
    KnownUnit{"seconds", Unit::nanoseconds, kSecond},
    KnownUnit{"bytes", Unit::bytes, 1},
    KnownUnit{"kilobytes", Unit::bytes, kKiB},
    KnownUnit{"megabytes", Unit::bytes, kMiB},
};

Column plain_column(const ValueType& type, size_t index) {
  const auto* const known = std::ranges::find(kKnownUnits, type.unit, &KnownUnit::name);
  if (known != kKnownUnits.end())
    return {{std::string(type.type), known->unit}, index, known->scale};
  return {{std::string(type.type), type.type.starts_with("sample") ? Unit::samples : Unit::events},
          index};
}

// The event of the column at `index`, if Unspool's notes or the file's period describe it.
std::optional<Event> described_event(const Header& header, size_t index) {
  const ValueType& type = header.sample_types[index];
  const auto noted = std::ranges::find(header.noted_events, type.type, &Event::name);
  if (noted != header.noted_events.end()) return *noted;
  const Column time = plain_column(type, index);
  if (index == 1 && header.sample_types[0] == ValueType{"samples", "count"} &&
      type == header.period_type && time.event.unit == Unit::nanoseconds && header.period > 1) {
    return Event{time.event.name, Unit::samples, header.period * time.scale};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Column> find_columns(const Header& header) {
  std::vector<Column> columns;
  for (size_t index = 0; index < header.sample_types.size(); ++index) {
    Column column = plain_column(header.sample_types[index], index);
    const std::optional<Event> event = described_event(header, index);
    const bool is_time_of_samples = event && event->unit == Unit::samples && event->period_ns != 0;
    if (is_time_of_samples && !columns.empty() && columns.back().index + 1 == index) {
      columns.back().event = *event;
      continue;
    }
    if (event && !is_time_of_samples) column.event = *event;
    const auto has_its_name = [&](const Column& other) {
      return other.event.name == column.event.name;
    };
    while (column.event.name.empty() || std::ranges::any_of(columns, has_its_name)) {
      column.event.name += fmt::format("#{}", index + 1);
    }
    columns.push_back(column);
  }
  auto shown = std::ranges::find_if(
      columns, [&](const Column& column) { return column.event.name == header.default_type; });
  if (shown == columns.end() && !columns.empty()) --shown;  // As pprof does.
  if (shown != columns.end()) std::rotate(columns.begin(), shown, shown + 1);
  return columns;
}

}  // namespace unspool::formats::pprof
