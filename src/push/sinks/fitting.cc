#include "push/sinks/fitting.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "profile/label_keys.h"
#include "profile/markers.h"
#include "profile/memory_types.h"

namespace unspool::push {
namespace {

using namespace profile;

// A server adds up profiles that have a length, and shows the others one at a time.
void make_instant(Profile& profile) {
  profile.start_epoch_ns += std::exchange(profile.duration_ns, 0);
  for (Sample& sample : profile.samples) sample.time_ns = Sample::kNoTime;
}

// Earlier rather than later, since OTLP allows no sample before the start of its profile. A
// snapshot is dated at the end of its interval, and the last interval can be very short. Parts that
// would reach back to the previous snapshot go after the end instead.
int64_t milliseconds_earlier(const Part& part) {
  const Profile& whole = part.profile;
  const auto number = static_cast<int64_t>(part.number);
  if (!whole.events[part.samples.front().event].is_snapshot()) return number;
  const uint64_t start = whole.start_epoch_ns;
  const auto room =
      static_cast<int64_t>(((start + whole.duration_ns) / kMillisecond) - (start / kMillisecond));
  return number < room ? number : room - number - 1;
}

// Pools number their threads from zero, so a longer number is most likely one that goes on growing.
std::string without_serial_numbers(std::string name) {
  static const RE2 kSerialNumber("(^|[^[:alnum:]])[0-9]{3,}($|[^[:alnum:]])", RE2::Latin1);
  RE2::GlobalReplace(&name, kSerialNumber, R"(\1*\2)");
  return name;
}

// The limit counts locations, and one location may hold any number of inlined frames. So the
// outermost frames of a deep stack travel in bundles, as if they had been inlined.
class StackShortener {
 public:
  static constexpr size_t kMostLocations = 1000;

  explicit StackShortener(Profile& profile) : profile_(profile) {}

  std::vector<LocationId> shorten(std::span<const LocationId> whole) {
    std::span<const LocationId> inner = whole;
    std::vector<LocationId> bundles;
    while (inner.size() + bundles.size() > kMostLocations) {
      const auto outermost = inner.last(std::min(inner.size(), kBundleSize));
      if (!are_named(outermost) || bundles.size() == kMostLocations) {
        inner = whole.first(kMostLocations - 1);
        bundles = {cut_marker()};
        break;
      }
      bundles.push_back(bundle(outermost));
      inner = inner.first(inner.size() - outermost.size());
    }
    bundles.insert(bundles.end(), inner.rbegin(), inner.rend());
    return {bundles.rbegin(), bundles.rend()};
  }

 private:
  static constexpr size_t kBundleSize = 32;

  bool are_named(std::span<const LocationId> frames) const {
    return std::ranges::none_of(
        frames, [&](LocationId id) { return profile_.locations[id].lines.empty(); });
  }

  LocationId add(Location location) {
    profile_.locations.push_back(std::move(location));
    return profile_.locations.size() - 1;
  }

  LocationId bundle(std::span<const LocationId> frames) {
    const auto [entry, is_new] = bundles_.try_emplace(std::vector(frames.begin(), frames.end()));
    if (!is_new) return entry->second;
    Location joined;
    for (const LocationId id : frames) {
      std::ranges::copy(profile_.locations[id].lines, std::back_inserter(joined.lines));
    }
    return entry->second = add(std::move(joined));
  }

  LocationId cut_marker() {
    if (!cut_marker_) {
      const auto function = static_cast<FunctionId>(profile_.functions.size());
      profile_.functions.push_back({.name = truncation_marker("too deep")});
      cut_marker_ = add({.kind = FrameKind::marker, .lines = {{function}}});
    }
    return *cut_marker_;
  }

  Profile& profile_;
  absl::flat_hash_map<std::vector<LocationId>, LocationId> bundles_;
  std::optional<LocationId> cut_marker_;
};

}  // namespace

Subset profile_of(const Part& part) {
  Subset subset = subset_of(part.profile, part.samples);
  Profile& profile = subset.profile;
  profile.quality = {};
  profile.title.clear();
  profile.events = {part.profile.events[part.samples.front().event]};
  for (Sample& sample : profile.samples) sample.event = 0;
  if (profile.events[0].is_snapshot()) make_instant(profile);
  const auto* type = std::ranges::find(kMemoryTypes, profile.events[0].name, &MemoryType::event);
  if (type != kMemoryTypes.end()) profile.events[0].name = type->usual_name;
  // Our addresses are the file's own already. Given any smaller span, Parca would rebase them.
  for (Object& object : profile.objects) {
    object.start = object.file_offset = 0;
    object.limit = UINT64_MAX;
  }
  return subset;
}

void forget_ids(Profile& profile) {
  std::map<std::tuple<std::string, std::string, Labels>, ThreadId> firsts;
  std::vector<ThreadId> first_like;
  for (Thread& thread : profile.threads) {
    // The label replaces the process's name, which then must not tell two resources apart.
    const bool has_label = !profile::label_in(thread.labels, profile::key::kProcessName).empty();
    thread = {.process_name = has_label ? "" : without_serial_numbers(thread.process_name),
              .name = without_serial_numbers(thread.name),
              .labels = thread.labels};
    first_like.push_back(
        firsts.try_emplace({thread.process_name, thread.name, thread.labels}, first_like.size())
            .first->second);
  }
  for (Sample& sample : profile.samples) {
    sample.thread = first_like[sample.thread];
    sample.cpu = Sample::kNoCpu;
  }
}

void set_apart_in_time(Profile& profile, const Part& part) {
  const int64_t shift = milliseconds_earlier(part) * static_cast<int64_t>(kMillisecond);
  profile.start_epoch_ns -= shift;
  if (profile.duration_ns != 0) profile.duration_ns += shift;
  for (Sample& sample : profile.samples) {
    if (sample.time_ns != Sample::kNoTime) sample.time_ns += shift;
  }
}

void shorten_stacks(Profile& profile) {
  StackShortener shortener(profile);
  for (Sample& sample : profile.samples) {
    const auto stack = profile.stacks[sample.stack];
    if (stack.size() <= StackShortener::kMostLocations) continue;
    sample.stack = profile.stacks.intern(shortener.shorten(stack));
  }
}

}  // namespace unspool::push
