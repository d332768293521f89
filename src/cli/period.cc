#include "cli/period.h"

#include <algorithm>
#include <ctime>
#include <optional>

#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"
#include "profile/selection.h"

namespace unspool::cli {
namespace {

// In seconds since the epoch.
std::optional<time_t> parse_date(std::string text) {
  std::ranges::replace(text, 'T', ' ');
  for (const char* format : {"%F %T", "%F %R", "%F"}) {
    tm parts{.tm_isdst = -1};
    const char* zone = strptime(text.c_str(), format, &parts);
    if (zone == nullptr) continue;
    if (*zone == '\0') return mktime(&parts);
    const char* end = strptime(zone, "%z", &parts);
    const long offset = parts.tm_gmtoff;
    if (end != nullptr && *end == '\0') return timegm(&parts) - offset;
  }
  return std::nullopt;
}

}  // namespace

int64_t parse_moment(const std::string& text) {
  if (const std::optional<time_t> seconds = parse_date(text)) {
    return std::clamp<int64_t>(*seconds, 0, INT64_MAX / kSecond) * int64_t{kSecond};
  }
  try {
    const uint64_t now = epoch_ns();
    return static_cast<int64_t>(now - std::min(now, parse_duration(text)));
  } catch (const Error&) {
    throw Error(ErrorKind::usage, "'{}' is not a time", text)
        .with_remedy("say how long ago, like 10m, or when, like 2026-03-01T14:30");
  }
}

Period Period::parse(std::string_view text) {
  const size_t dots = std::min(text.find(".."), text.size());
  Period period;
  if (dots > 0) period.since = parse_moment(std::string(text.substr(0, dots)));
  if (dots + 2 < text.size()) period.until = parse_moment(std::string(text.substr(dots + 2)));
  period.check();
  return period;
}

void Period::check() const {
  if (since >= until) throw Error(ErrorKind::usage, "the time range ends before it begins");
}

profile::Profile Period::cut(profile::Profile profile) const {
  if (is_all_time()) return profile;
  const int64_t start = profile.start_epoch_ns;
  if (start <= 0)
    throw Error(ErrorKind::usage, "a time range needs a file that says when it began");
  profile::Selection selection;
  if (since > start) selection.from_ns = since - start;
  if (until - start < profile.duration_ns) selection.to_ns = until - start;
  return select(std::move(profile), selection);
}

std::string time_now() {
  const time_t now = time(nullptr);
  tm parts{};
  std::array<char, 32> text{};
  strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace unspool::cli
