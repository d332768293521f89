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
  part.calls = whole.calls;
  Ids objects, functions, locations, stacks, threads, contexts;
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
  const auto copy_stack = [&](StackId original) {
    const auto [stack, is_new] = stacks.try_emplace(original);
    if (is_new) {
      frames.clear();
      for (const LocationId id : whole.stacks[original]) {
        frames.push_back(copy_once(id, whole.locations, part.locations, locations, adapt_location));
      }
      stack->second = part.stacks.intern(frames);
    }
    return stack->second;
  };
  const auto copy_thread = [&](ThreadId original) {
    return copy_once(original, whole.threads, part.threads, threads, as_it_is);
  };
  for (Sample sample : samples) {
    sample.stack = copy_stack(sample.stack);
    sample.thread = copy_thread(sample.thread);
    if (sample.context != kNoContext) {
      sample.context = copy_once(sample.context, whole.contexts, part.contexts, contexts, as_it_is);
    }
    if (sample.cause != kNoCause) sample.cause = copy_thread(sample.cause);
    part.samples.push_back(sample);
  }
  return subset;
}

}  // namespace unspool::profile
