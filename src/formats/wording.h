#pragma once

// How every view words the same things.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "profile/quality.h"
#include "unspool/profile.h"

namespace unspool::formats {

// In the order of the enumerations. Files hold these words.
constexpr std::array<std::string_view, 4> kUnitNames{"samples", "nanoseconds", "bytes", "events"};
constexpr std::array<std::string_view, 5> kKindNames{"native", "kernel", "jit", "interpreted",
                                                     "marker"};

// "1,234", "1.25 ms" or "3.5 MiB".
std::string format_value(int64_t value, profile::Unit unit);

// The same, with a noun after a bare count: "1,234 samples".
std::string format_amount(int64_t value, profile::Unit unit);

// Zero if `whole` is.
double percent(int64_t part, int64_t whole);

// "1.3%". Halves go up, as they do in the page.
std::string format_share(int64_t part, int64_t whole);

// "99.8% whole stacks, 3 truncated, 1 lost"; empty if that is not known.
std::string describe_quality(const profile::Wholeness& wholeness, profile::Unit unit);

// The same for one event, after `separator` if there is anything to say.
std::string describe_quality(const profile::Profile& profile, profile::EventId event,
                             std::string_view separator);

// "cpu: ", or nothing for an event that its file does not name.
std::string event_prefix(const profile::Event& event);

// "cpu: 1,234 samples in 2.5 s"
std::string describe_event(const profile::Profile& profile, profile::EventId event);

std::string without_template_arguments(std::string_view name);

// Nearer to `room` bytes, if it is longer: without template arguments, and then without as many of
// its scopes as it takes. The rest may still be too long.
std::string abbreviated(std::string_view name, size_t room);

// Abbreviated, and then cut short with "..." if it is still longer than `room`.
std::string shortened(std::string_view name, size_t room);

// Safe as the text or a quoted attribute of HTML or XML.
std::string escape_markup(std::string_view text);

}  // namespace unspool::formats
