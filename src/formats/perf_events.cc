#include "formats/perf_events.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/error.h"
#include "formats/read.h"
#include "profile/builder.h"

namespace unspool::formats {
namespace {

using namespace profile;

// The periods of one event's samples.
struct Periods {
  bool is_sampled = false;
  int64_t first = 0;
  bool are_equal = true;
};

// In "cycles:upp", the letters say what was counted and how exactly. Only the first is of interest.
std::string without_precision(std::string name) {
  const size_t colon = name.rfind(':');
  if (colon == 0 || colon == name.npos || name.find_first_not_of("ukhGHpP", colon + 1) != name.npos)
    return name;
  const auto is_dropped = [](char letter) {
    return letter == 'p' || letter == 'P' || letter == 'H';
  };
  name.erase(std::remove_if(name.begin() + static_cast<ptrdiff_t>(colon), name.end(), is_dropped),
             name.end());
  if (name.ends_with(':')) name.pop_back();
  return name;
}

Event event_for(const std::string& name, const Periods& periods) {
  const std::string_view stem = std::string_view(name).substr(0, name.find_first_of(":/"));
  if (stem == "offcpu-time") return {"off-cpu", Unit::nanoseconds};
  if (stem == kAnonymousEvent) return {name};
  if (stem != "cpu-clock" && stem != "task-clock") return {without_precision(name), Unit::events};
  if (!periods.are_equal) return {"cpu", Unit::nanoseconds};
  // Text may leave the period out, which then counts as one.
  return {"cpu", Unit::samples, periods.first > 1 ? static_cast<uint64_t>(periods.first) : 0};
}

}  // namespace

void adopt_perf_events(Profile& profile, std::span<const std::string> names) {
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.value == 0; });
  std::vector<Periods> periods(names.size());
  for (const Sample& sample : profile.samples) {
    Periods& of_event = periods[sample.event];
    if (!std::exchange(of_event.is_sampled, true)) of_event.first = sample.value;
    of_event.are_equal &= sample.value == of_event.first;
  }
  if (profile.samples.empty()) periods.front().is_sampled = true;

  // In pprof an event may take two sample types.
  if (std::cmp_greater(std::ranges::count(periods, true, &Periods::is_sampled),
                       kMostSampleTypes / 2)) {
    throw Error(ErrorKind::bad_input, "it has samples of over the limit of {} events",
                kMostSampleTypes / 2);
  }
  profile.events.clear();
  std::set<std::string> taken;
  std::vector<EventId> ids(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    if (!periods[index].is_sampled) continue;
    Event event = event_for(names[index], periods[index]);
    if (taken.contains(event.name)) event.name = names[index];
    while (!taken.insert(event.name).second) event.name += '\'';
    ids[index] = profile.events.size();
    profile.events.push_back(std::move(event));
  }
  for (Sample& sample : profile.samples) {
    sample.event = ids[sample.event];
    if (profile.events[sample.event].period_ns != 0) sample.value = 1;
  }
}

}  // namespace unspool::formats
