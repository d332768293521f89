#include "profile/subset.h"

#include <absl/container/flat_hash_map.h>

namespace unspool::profile {
namespace {

using Ids = absl::flat_hash_map<uint32_t, uint32_t>;

// The id in `to` of `from[id]`, which is copied there and given to `adapt` the first time.
template <class Item, class Adapt>
uint32_t copy_once(uint32_t id, const std::vector<Item>& from, std::vector<Item>& to, Ids& ids,
                   const Adapt& adapt) {
  const auto [entry, is_new] = ids.try_emplace(id, to.size());
  if (is_new) adapt(to.emplace_back(from[id]));
  return entry->second;
}

}  // namespace

Subset subset_of(const Profile& whole, std::span<const Sample> samples) {
  Subset subset{.profile = {whole.start_epoch_ns, whole.duration_ns, whole.title, whole.quality,
                            whole.events}};
  Profile& part = subset.profile;
  part.extent = whole.extent;
  part.capture_id = whole.capture_id;
  Ids objects, functions, locations, stacks, threads;
  const auto as_it_is = [](auto& /*item*/) {};
  const auto adapt_location = [&](Location& location) {
    for (Line& line : location.lines) {
      line.function =
          copy_once(line.function, whole.functions, part.functions, functions, as_it_is);
    }
    if (location.object == kNoObject) return;
    const auto note_origin = [&](Object& /*object*/) {
      subset.original_objects.push_back(location.object);
    };
    location.object = copy_once(location.object, whole.objects, part.objects, objects, note_origin);
  };

  std::vector<LocationId> frames;
  for (Sample sample : samples) {
    const auto [stack, is_new] = stacks.try_emplace(sample.stack);
    if (is_new) {
      frames.clear();
      for (const LocationId id : whole.stacks[sample.stack]) {
        frames.push_back(copy_once(id, whole.locations, part.locations, locations, adapt_location));
      }
      stack->second = part.stacks.intern(frames);
    }
    sample.stack = stack->second;
    sample.thread = copy_once(sample.thread, whole.threads, part.threads, threads, as_it_is);
    part.samples.push_back(sample);
  }
  return subset;
}

}  // namespace unspool::profile
