#include "cli/empty_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "profile/calls.h"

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
    if (event.name == "growth") return "no stack has live blocks from all through the recording";
    const std::string_view what = event.is_snapshot() ? "kept" : "allocated";
    if (options.alloc_interval == 1) return fmt::format("the target {} nothing", what);
    return fmt::format(
        "the target {} too little for a sample: --alloc-interval 1 counts every block", what);
  }
  if (event.name.find(':') != std::string::npos) return "the target never reached this probe";
  return "it happened too seldom in the target for a sample: -c 1 counts every one";
}

std::string_view reason_during(const profile::Calls& calls) {
  if (calls.chosen != 0)
    return "the calls of --during had none: a brief call needs a higher -F, and one that waits -e "
           "wall";
  return calls.others != 0 ? "no call met the condition of --during"
                           : "the target finished no call that --during matches";
}

// Such an event is empty for the same reason as another, which the user asked for.
bool is_companion(const profile::Profile& profile, const profile::Event& event) {
  return event.name.ends_with("-blocks") || profile::is_of_other_calls(event) ||
         (event.name == "peak" &&
          std::ranges::count(profile.events, "leaks", &profile::Event::name) > 0);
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
    // A dump has this event whatever set it off.
    if (is_companion(profile, profile.events[id]) || profile.events[id].name == "crash") continue;
    if (!settings.events.during.empty()) {
      text += fmt::format("  no {}: {}\n", printable(profile.events[id].name),
                          reason_during(profile.calls));
      continue;
    }
    text += fmt::format("  no {}{}: {}\n", printable(profile.events[id].name),
                        describe_filters(settings.options.target),
                        reason_for(profile.events[id], settings.events));
  }
  return text;
}

}  // namespace unspool::cli
