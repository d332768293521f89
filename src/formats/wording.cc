#include "formats/wording.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "profile/builder.h"
#include "profile/ranking.h"

namespace unspool::formats {

using profile::Unit;

namespace {

// Whether a '<' after `text` does. In Python's `main.<locals>.<lambda>` none does.
bool opens_template(std::string_view text) {
  return !text.empty() && !text.ends_with('.') && !text.ends_with("operator") &&
         !text.ends_with("operator<");
}

}  // namespace

std::string format_value(int64_t value, Unit unit) {
  const uint64_t size = value < 0 ? -static_cast<uint64_t>(value) : value;
  const std::string sign = value < 0 ? "-" : "";
  if (unit == Unit::nanoseconds) return sign + format_duration(size);
  if (unit == Unit::bytes) return sign + format_size(size);
  return sign + format_count(size);
}

std::string format_amount(int64_t value, Unit unit) {
  if (!profile::is_count(unit)) return format_value(value, unit);
  return fmt::format("{} {}{}", format_value(value, unit),
                     unit == Unit::samples ? "sample" : "event", value == 1 ? "" : "s");
}

double percent(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string format_share(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", std::round(10 * percent(part, whole)) / 10);
}

std::string describe_quality(const profile::Wholeness& wholeness, Unit unit) {
  const bool has_samples = wholeness.total != 0 || wholeness.lost != 0;
  if (!has_samples || (!wholeness.is_known && wholeness.truncated == 0)) return "";
  // Rounding down keeps "100%" for when it is true.
  const double share = wholeness.total == 0 ? 0 : wholeness.whole_share();
  std::string text = fmt::format("{:g}% whole stacks", std::floor(1000 * share) / 10);
  if (wholeness.truncated != 0) {
    text += fmt::format(", {} truncated", format_value(wholeness.truncated, unit));
  }
  if (wholeness.lost != 0) text += fmt::format(", {} lost", format_count(wholeness.lost));
  return text;
}

std::string describe_quality(const profile::Profile& profile, profile::EventId event,
                             std::string_view separator) {
  const std::string text = describe_quality({profile, event}, profile.events[event].unit);
  return text.empty() ? "" : std::string(separator) + text;
}

std::string event_prefix(const profile::Event& event) {
  return event.name == profile::kAnonymousEvent ? "" : printable(event.name) + ": ";
}

std::string describe_event(const profile::Profile& profile, profile::EventId event) {
  const profile::Event& kind = profile.events[event];
  std::string text =
      event_prefix(kind) + format_amount(profile::total_value(profile, event), kind.unit);
  if (kind.is_snapshot()) return text + " live";
  if (profile.duration_ns > 0) text += " in " + format_duration(profile.duration_ns);
  return text;
}

std::string without_template_arguments(std::string_view name) {
  std::string text;
  size_t depth = 0;
  for (const char c : name) {
    if (c == '<' && opens_template(text)) {
      ++depth;
    } else if (depth == 0) {
      text += c;
    } else if (c == '>') {
      --depth;
    }
  }
  return text;
}

std::string abbreviated(std::string_view name, size_t room) {
  if (name.size() <= room) return std::string(name);
  const std::string text = without_template_arguments(name);
  size_t start = 0;
  for (size_t i = 1; i < text.size() && text.size() - start > room; ++i) {
    const std::string_view before = std::string_view(text).substr(0, i);
    if (before.ends_with('/') || before.ends_with("::") || before.ends_with(">.")) start = i;
  }
  return text.substr(start);
}

std::string shortened(std::string_view name, size_t room) {
  constexpr std::string_view kMore = "...";
  std::string text = abbreviated(name, room);
  if (text.size() <= room) return text;
  size_t end = room - std::min(room, kMore.size());
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not within a character.
  return text.replace(end, std::string::npos, kMore);
}

std::string escape_markup(std::string_view text) {
  // The last two are valid UTF-8, but end an XML parse.
  return absl::StrReplaceAll(printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\xef\xbf\xbe", "\uFFFD"},
                                               {"\xef\xbf\xbf", "\uFFFD"}});
}

}  // namespace unspool::formats
