#include "cli/empty_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

namespace unspool::cli {
namespace {

std::string reason_for(const profile::Event& event, const EventOptions& options) {
  if (event.period_ns != 0) {
    return fmt::format(
        "no tick, of one in {}, found the target on a CPU: it was waiting (try -e wall) or brief "
        "(try a higher -F)",
        format_duration(event.period_ns));
  }
  if (event.name == "contention") return "no thread slept to wait for a lock";
  if (event.unit == profile::Unit::nanoseconds) {
    const bool has_limits = options.min_block_ns != 0 || options.max_block_ns != UINT64_MAX;
    if (has_limits) return "no wait was within --min-block and --max-block";
    return event.name == "wall" ? "the target neither waited nor lasted for one tick"
                                : "the target never left its CPU";
  }
  if (event.unit == profile::Unit::bytes) {
    const std::string_view what = event.name == "leaks" ? "left live" : "allocated";
    if (options.alloc_interval == 1) return fmt::format("the malloc family {} nothing", what);
    return fmt::format(
        "the malloc family {} too little for a sample, of one in {}: --alloc-interval 1 counts "
        "every block",
        what, format_size(options.alloc_interval));
  }
  if (event.name.find(':') != std::string::npos) return "the target never reached this probe";
  return "it happened too seldom in the target for a sample: -c 1 counts every one";
}

std::string describe_filters(const Target& target) {
  std::string text;
  if (!target.comm.empty()) text += fmt::format(" in threads named '{}'", printable(target.comm));
  if (!target.cpus.empty()) text += " on the CPUs of --cpu";
  return text;
}

}  // namespace

std::string explain_empty_events(const profile::Profile& profile, const Settings& settings) {
  std::string text;
  // Lost samples are of no known event, and have their own explanation.
  for (profile::EventId id = 0; id < profile.events.size() && profile.quality.lost == 0; ++id) {
    if (std::ranges::find(profile.samples, id, &profile::Sample::event) != profile.samples.end()) {
      continue;
    }
    text += fmt::format("  no {}{}: {}\n", printable(profile.events[id].name),
                        describe_filters(settings.options.target),
                        reason_for(profile.events[id], settings.events));
  }
  return text;
}

}  // namespace unspool::cli
