#include "profile/run_collector.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/error.h"
#include "profile/calls.h"

namespace unspool::profile {
namespace {

bool can_be_compared(const Event& one, const Event& other) {
  if (is_anonymous(one) || is_anonymous(other)) return true;
  if (nanoseconds_per_value(one) != 0) return nanoseconds_per_value(other) != 0;
  return one.unit == other.unit && (one.unit != Unit::events || one.name == other.name);
}

// What turns a value of `from` into one of `to`. Folded text is taken to count what it would if
// Unspool had written it for `named`, the event of a file that says.
double factor_between(const Event& from, const Event& to, const Event& named) {
  const double scale = std::pow(10, to.decimals - from.decimals);
  if (to.unit != Unit::nanoseconds) return scale;
  if (!is_anonymous(from)) return scale * static_cast<double>(nanoseconds_per_value(from));
  return scale * static_cast<double>(named.unit == Unit::samples ? named.period_ns : kMicrosecond);
}

// Of runs in order of time: whether they make enough pairs of neighbours, one from each side.
bool took_turns(std::span<const Comparison::Run> runs) {
  if (runs.size() % 2 != 0 || runs.size() < 2 * kPairsForSpread) return false;
  for (size_t i = 0; i < runs.size(); i += 2) {
    if (runs[i].side == runs[i + 1].side) return false;
  }
  return true;
}

}  // namespace

void RunCollector::add(EventId side, Profile profile, EventId event) {
  // A time range may only touch the edge of a file.
  if (profile.extent == Extent::window && profile.duration_ns == 0) return;
  const Event kind = profile.events[event];
  for (const Origin& earlier : origins_) {
    if (can_be_compared(earlier.event, kind)) continue;
    throw Error(ErrorKind::bad_input, "'{}' can't be compared with '{}', which counts other things",
                kind.name, earlier.event.name)
        .with_remedy("choose an event that all the files have, with --show");
  }
  origins_.push_back({kind, profile.extent, profile.duration_ns,
                      side == Comparison::kBefore ? profile.calls.others : profile.calls.chosen});
  std::erase_if(profile.samples, [&](const Sample& sample) { return sample.event != event; });
  const std::vector<double> variances = sampling_variances(profile, event);
  all_have_files_ &= has_files(profile) || !profile.objects.empty() || profile.samples.empty();
  files_.match(profile);

  // Only the tables are shared. Each run keeps its own unit until all of them are known.
  profile.events = {{std::string(kAnonymousEvent)}};
  for (Sample& sample : profile.samples)
    sample = {.value = sample.value, .stack = sample.stack, .thread = sample.thread};
  for (Thread& thread : profile.threads) thread = {.process_name = process_name(thread)};
  builder_.merge(profile);
  const std::vector<Sample> samples = builder_.take_samples();

  runs_.push_back({.side = side, .start_epoch_ns = profile.start_epoch_ns});
  std::vector<Comparison::Entry>& entries = runs_.back().entries;
  absl::flat_hash_map<std::pair<ThreadId, StackId>, size_t> indices;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const auto [index, is_new] = indices.try_emplace({sample.thread, sample.stack}, entries.size());
    if (is_new) entries.push_back({sample.thread, sample.stack});
    entries[index->second].value += static_cast<double>(sample.value);
    entries[index->second].variance += variances[i];
  }
}

void RunCollector::add_calls(Profile profile, EventId event) {
  const auto twin = std::ranges::find(profile.events, in_other_calls(profile.events[event]));
  if (twin == profile.events.end()) {
    throw Error(ErrorKind::usage, "one profile is compared by its calls, and this has none")
        .with_remedy(
            "give BEFORE AFTER, or record with --during 'uprobe:FUNCTION if duration > 100ms'");
  }
  compares_calls_ = true;
  const auto other_calls = static_cast<EventId>(twin - profile.events.begin());
  *twin = profile.events[event];
  add(Comparison::kBefore, profile, other_calls);
  add(Comparison::kAfter, std::move(profile), event);
}

Basis RunCollector::natural_basis() const {
  // A selection by time, thread or label loses the counts.
  const auto has_calls = [](const Origin& run) { return run.calls != 0; };
  if (compares_calls_) return std::ranges::any_of(origins_, has_calls) ? Basis::call : Basis::share;
  const auto is_rate = [](const Origin& run) {
    return run.extent == Extent::window && !run.event.is_snapshot();
  };
  const auto has_length = [](const Origin& run) { return run.duration_ns > 0; };
  return std::ranges::any_of(origins_, is_rate) && std::ranges::all_of(origins_, has_length)
             ? Basis::second
             : Basis::run;
}

bool RunCollector::has_doubtful_lengths() const {
  if (origins_.empty()) return false;
  const auto [shortest, longest] = std::ranges::minmax(origins_, {}, &Origin::duration_ns);
  return std::ranges::count(origins_, Extent::unknown, &Origin::extent) > 0 &&
         shortest.duration_ns > 0 && shortest.duration_ns < longest.duration_ns / 10 * 9;
}

const Event& RunCollector::first_named_event() const {
  const auto named = std::ranges::find_if_not(origins_, is_anonymous, &Origin::event);
  return (named == origins_.end() ? origins_.front() : *named).event;
}

// It counts nanoseconds if the runs count time in different units.
Event RunCollector::common_event() const {
  const Event& named = first_named_event();
  Event common = named;
  for (const Origin& run : origins_) {
    common.decimals = std::max(common.decimals, run.event.decimals);
    if (!is_anonymous(run.event) &&
        nanoseconds_per_value(run.event) != nanoseconds_per_value(named)) {
      common.unit = Unit::nanoseconds;
      common.period_ns = 0;
    }
  }
  if (common.unit != Unit::samples) common.decimals = 0;
  return common;
}

Comparison RunCollector::finish(Basis basis) && {
  if (runs_.empty()) throw Error(ErrorKind::bad_input, "there are no samples to compare");
  const Event common = common_event();
  const Event& named = first_named_event();
  Comparison comparison{.event_name = common.name, .basis = basis};
  builder_.profile().events = {{"before", common.unit, common.period_ns},
                               {"after", common.unit, common.period_ns}};
  std::array<double, 2> totals{};
  for (size_t i = 0; i < runs_.size(); ++i) {
    Comparison::Run& run = runs_[i];
    const double factor = factor_between(origins_[i].event, common, named);
    double total = 0;
    for (Comparison::Entry& entry : run.entries) {
      entry.value *= factor;
      entry.variance *= factor * factor;
      total += entry.value;
      builder_.add({.value = std::llround(std::min<double>(entry.value, 2.0 * kMostTotalValue)),
                    .stack = entry.stack,
                    .thread = entry.thread,
                    .event = run.side});
    }
    if (basis == Basis::share) run.exposure = total / 100;
    if (basis == Basis::call) run.exposure = static_cast<double>(origins_[i].calls);
    if (basis == Basis::second)
      run.exposure = static_cast<double>(origins_[i].duration_ns) / kSecond;
    if (basis == Basis::second && run.exposure == 0) {
      throw Error(ErrorKind::bad_input, "a file does not say how long it ran, as folded text can't")
          .with_remedy("give pprof files, or drop --per second");
    }
    if (run.exposure == 0) continue;  // An empty run has no shares.
    totals[run.side] += total;
    ++comparison.design.sides[run.side].runs;
    comparison.design.sides[run.side].sum += run.exposure;
    comparison.runs.push_back(std::move(run));
  }
  if (totals[Comparison::kBefore] == 0 || totals[Comparison::kAfter] == 0) {
    const auto sides = compares_calls_ ? std::array{"in the other calls", "in the chosen calls"}
                                       : std::array{"before", "after"};
    throw Error(ErrorKind::bad_input, "there are no samples of '{}' {} to compare", common.name,
                sides[totals[Comparison::kBefore] == 0 ? Comparison::kBefore : Comparison::kAfter]);
  }
  std::ranges::stable_sort(comparison.runs, {}, &Comparison::Run::start_epoch_ns);
  comparison.design.is_paired = took_turns(comparison.runs);
  comparison.design.measures_time = nanoseconds_per_value(common) != 0 && basis != Basis::share;
  Profile& profile = comparison.profile = std::move(builder_.profile());
  profile.start_epoch_ns = profile.duration_ns = 0;
  if (!all_have_files_) forget_files(profile);
  pool_unnamed_code(profile);
  return comparison;
}

}  // namespace unspool::profile
