#include "profile/builder.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "profile/heap.h"

namespace unspool::profile {
namespace {

constexpr uint32_t kUnseen = UINT32_MAX;

template <class Ids, class Item>
uint32_t intern_in(std::vector<Item>& table, Ids& ids, typename Ids::key_type key,
                   const Item& item) {
  const auto [entry, added] = ids.try_emplace(std::move(key), table.size());
  if (added) table.push_back(item);
  return entry->second;
}

// What turns a value of the event `from` into one of `to`, whose unit is no coarser.
uint64_t factor_between(const Event& from, const Event& to) {
  if (from.unit != to.unit) return from.period_ns;
  return static_cast<uint64_t>(
      std::min<double>(std::pow(10, to.decimals - from.decimals), kMostTotalValue));
}

Error too_large() {
  return {ErrorKind::bad_input, "the weights add up to over the limit of {}", kMostTotalValue};
}

}  // namespace

// Gives each id of another profile its id here, when first asked.
class Builder::Translation {
 public:
  Translation(Builder& builder, const Profile& other)
      : builder_(builder),
        other_(other),
        locations_(other.locations.size(), kUnseen),
        stacks_(other.stacks.size(), kUnseen),
        threads_(other.threads.size(), kUnseen),
        contexts_(other.contexts.size(), kUnseen) {}

  ThreadId thread(ThreadId id) {
    if (threads_[id] == kUnseen) threads_[id] = builder_.intern(other_.threads[id]);
    return threads_[id];
  }

  ContextId context(ContextId id) {
    if (id == kNoContext) return id;
    if (contexts_[id] == kUnseen) contexts_[id] = builder_.intern(other_.contexts[id]);
    return contexts_[id];
  }

  StackId stack(StackId id) {
    if (stacks_[id] == kUnseen) {
      frames_.clear();
      for (const LocationId frame : other_.stacks[id]) frames_.push_back(location(frame));
      stacks_[id] = builder_.profile_.stacks.intern(frames_);
    }
    return stacks_[id];
  }

 private:
  LocationId location(LocationId id) {
    if (locations_[id] == kUnseen) {
      Location copy = other_.locations[id];
      if (copy.object != kNoObject) copy.object = builder_.intern(other_.objects[copy.object]);
      for (Line& line : copy.lines)
        line.function = builder_.intern(other_.functions[line.function]);
      locations_[id] = builder_.intern(copy);
    }
    return locations_[id];
  }

  Builder& builder_;
  const Profile& other_;
  std::vector<LocationId> locations_;
  std::vector<StackId> stacks_;
  std::vector<ThreadId> threads_;
  std::vector<ContextId> contexts_;
  std::vector<LocationId> frames_;
};

ObjectId Builder::intern(const Object& object) {
  return intern_in(
      profile_.objects, objects_,
      {object.path, object.build_id, object.start, object.limit, object.file_offset, object.named},
      object);
}

FunctionId Builder::intern(const Function& function) {
  return intern_in(
      profile_.functions, functions_,
      {function.name, function.system_name, function.file, function.start_line, function.home_file},
      function);
}

LocationId Builder::intern(const Location& location) {
  std::vector<uint64_t> key{static_cast<uint64_t>(location.kind), location.object,
                            location.address};
  for (const Line& line : location.lines) {
    key.insert(key.end(), {line.function, line.line, line.column});
  }
  return intern_in(profile_.locations, locations_, std::move(key), location);
}

ThreadId Builder::intern(const Thread& thread) {
  return intern_in(profile_.threads, threads_,
                   {thread.pid, thread.tid, thread.process_name, thread.name, thread.labels},
                   thread);
}

ContextId Builder::intern(const Labels& context) {
  return intern_in(profile_.contexts, contexts_, context, context);
}

void Builder::add(const Sample& sample) {
  if (sample.value > kMostTotalValue - total_) throw too_large();
  total_ += sample.value;
  profile_.samples.push_back(sample);
}

std::vector<Sample> Builder::take_samples(size_t first) {
  std::vector<Sample>& samples = profile_.samples;
  std::vector taken(samples.begin() + static_cast<ptrdiff_t>(first), samples.end());
  samples.resize(first);
  for (const Sample& sample : taken) total_ -= sample.value;
  return taken;
}

int64_t Builder::scaled(int64_t value, uint64_t factor) const {
  int64_t product = 0;
  if (__builtin_mul_overflow(value, factor, &product) || product > kMostTotalValue - total_) {
    throw too_large();
  }
  return product;
}

void Builder::merge(const Profile& other, const Keep& keep) {
  std::vector<EventId> events;
  if (profile_.events.empty()) profile_.events = other.events;
  for (const Event& event : other.events) events.push_back(merge_event(event));
  std::vector<uint64_t> factors;
  factors.reserve(events.size());
  for (EventId id = 0; id < events.size(); ++id) {
    factors.push_back(factor_between(other.events[id], profile_.events[events[id]]));
  }
  merge_heading(other);
  const int64_t shift =
      other.start_epoch_ns == 0 ? 0 : other.start_epoch_ns - profile_.start_epoch_ns;

  append_heap(profile_.heap, other.heap, shift);
  // The readings of separate captures make no one line.
  if (profile_.capture_id != other.capture_id) profile_.heap.readings.clear();

  Translation translation(*this, other);
  for (Sample sample : other.samples) {
    if (keep && !keep(sample)) continue;
    sample.value = scaled(sample.value, factors[sample.event]);
    sample.event = events[sample.event];
    if (sample.time_ns != Sample::kNoTime) sample.time_ns += shift;
    sample.stack = translation.stack(sample.stack);
    sample.thread = translation.thread(sample.thread);
    sample.context = translation.context(sample.context);
    if (sample.cause != kNoCause) sample.cause = translation.thread(sample.cause);
    add(sample);
  }
}

EventId Builder::merge_event(const Event& event) {
  std::vector<Event>& events = profile_.events;
  auto known = std::ranges::find(events, event.name, &Event::name);
  if (known == events.end() && event.unit == Unit::samples) {
    // Folded text does not say what it counts: take it for the same as the other's samples.
    known = std::ranges::find_if(events, [&](const Event& candidate) {
      return candidate.unit == Unit::samples && (is_anonymous(candidate) || is_anonymous(event));
    });
    if (known != events.end() && is_anonymous(*known)) {
      *known = {event.name, event.unit, event.period_ns, known->decimals};
    }
  }
  const auto id = static_cast<EventId>(known - events.begin());
  if (known == events.end()) events.push_back(event);

  Event merged = events[id];
  const bool has_same_period = merged.period_ns == event.period_ns || is_anonymous(event);
  if (merged.unit == event.unit && has_same_period) {
    merged.decimals = std::max(merged.decimals, event.decimals);
  } else if (nanoseconds_per_value(merged) != 0 && nanoseconds_per_value(event) != 0) {
    merged = {event.name, Unit::nanoseconds};
  } else {
    throw Error(ErrorKind::bad_input, "'{}' is measured in other units than before", event.name)
        .with_remedy("report on the files one at a time");
  }
  rescale(id, factor_between(events[id], merged));
  events[id] = merged;
  return id;
}

void Builder::rescale(EventId event, uint64_t factor) {
  if (factor == 1) return;
  for (Sample& sample : profile_.samples) {
    if (sample.event != event) continue;
    total_ -= sample.value;
    sample.value = scaled(sample.value, factor);
    total_ += sample.value;
  }
}

void Builder::merge_heading(const Profile& other) {
  if (profile_.title.empty()) profile_.title = other.title;
  // Separate captures have gaps between them, so together they are neither a run nor a window.
  const bool is_first = !std::exchange(has_merged_, true);
  const bool is_one_capture =
      is_first || (other.capture_id != 0 && other.capture_id == profile_.capture_id);
  profile_.extent = is_one_capture ? other.extent : Extent::unknown;
  profile_.capture_id = is_one_capture ? other.capture_id : 0;
  if (profile_.start_epoch_ns == 0) profile_.start_epoch_ns = other.start_epoch_ns;
  const int64_t lead =
      other.start_epoch_ns == 0 ? 0 : profile_.start_epoch_ns - other.start_epoch_ns;
  if (lead > 0) {
    profile_.start_epoch_ns -= lead;
    profile_.duration_ns += lead;
    for (Sample& sample : profile_.samples) {
      if (sample.time_ns != Sample::kNoTime) sample.time_ns += lead;
    }
    for (HeapReading& reading : profile_.heap.readings) reading.time_ns += lead;
  }
  profile_.duration_ns =
      std::max(profile_.duration_ns, other.duration_ns + std::max<int64_t>(0, -lead));

  Quality& quality = profile_.quality;
  if (quality.backend.empty()) quality.backend = other.quality.backend;
  add_counts(quality, other.quality);
  profile_.calls.chosen += other.calls.chosen;
  profile_.calls.others += other.calls.others;
}

Labels as_context(const Labels& labels) {
  std::map<std::string, std::string> by_key;
  for (const auto& [key, value] : labels) by_key[key] = value;
  std::erase_if(by_key, [](const auto& label) { return label.second.empty(); });
  return {by_key.begin(), by_key.end()};
}

bool is_anonymous(const Event& event) {
  return event.name == kAnonymousEvent && event.unit == Unit::samples && event.period_ns == 0;
}

uint64_t nanoseconds_per_value(const Event& event) {
  if (event.unit == Unit::nanoseconds) return 1;
  return event.unit == Unit::samples && event.decimals == 0 ? event.period_ns : 0;
}

void add_counts(Quality& total, const Quality& more) {
  total.taken += more.taken;
  total.complete += more.complete;
  total.no_user_stack += more.no_user_stack;
  total.lost += more.lost;
  total.lost_blocks += more.lost_blocks;
  total.missed += more.missed;
  total.finished_in_kernel += more.finished_in_kernel;
  for (const auto& [reason, count] : more.truncated) total.truncated[reason] += count;
}

}  // namespace unspool::profile
