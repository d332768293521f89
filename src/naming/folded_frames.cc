#include "naming/folded_frames.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace unspool::naming {
namespace {

using namespace profile;

// Rewrites stacks for one call of tell_folded_frames_apart.
class Resolver {
 public:
  Resolver(Profile& profile, const FoldedLocations& folded,
           absl::FunctionRef<std::string(const Location&)> callee_of)
      : profile_(profile), folded_(folded), callee_of_(callee_of) {}

  StackId resolve(StackId stack) {
    const auto is_folded = [&](LocationId id) { return folded_.contains(id); };
    if (std::ranges::none_of(profile_.stacks[stack], is_folded)) return stack;
    std::vector frames(profile_.stacks[stack].begin(), profile_.stacks[stack].end());
    // What a folded caller's debug info says of its calls is true of only one of its functions.
    std::optional<LocationId> caller;
    for (LocationId& frame : std::views::reverse(frames)) {
      const LocationId id = frame;
      const Reading* reading = caller && is_folded(id) ? reading_for(id, *caller) : nullptr;
      if (reading != nullptr) frame = location_for(id, *reading);
      const bool is_trusted = !is_folded(id) || (reading != nullptr && reading->is_described);
      caller = is_trusted ? std::optional(id) : std::nullopt;
    }
    return profile_.stacks.intern(frames);
  }

 private:
  const Reading* reading_for(LocationId id, LocationId caller) {
    const auto [callee, is_new] = callees_.try_emplace(caller);
    if (is_new) callee->second = callee_of_(profile_.locations[caller]);
    for (const Reading& reading : folded_.at(id)) {
      if (profile_.functions[reading.lines.back().function].name == callee->second) return &reading;
    }
    return nullptr;
  }

  LocationId location_for(LocationId id, const Reading& reading) {
    const auto [known, is_new] = made_.try_emplace(&reading, profile_.locations.size());
    if (is_new) {
      Location location = profile_.locations[id];
      location.lines = reading.lines;
      profile_.locations.push_back(std::move(location));
    }
    return known->second;
  }

  Profile& profile_;
  const FoldedLocations& folded_;
  absl::FunctionRef<std::string(const Location&)> callee_of_;
  absl::flat_hash_map<LocationId, std::string> callees_;
  absl::flat_hash_map<const Reading*, LocationId> made_;
};

}  // namespace

void tell_folded_frames_apart(Profile& profile, const FoldedLocations& folded,
                              absl::FunctionRef<std::string(const Location&)> callee_of) {
  if (folded.empty()) return;
  Resolver resolver(profile, folded, callee_of);
  absl::flat_hash_map<StackId, StackId> resolved;
  const auto resolve = [&](StackId& stack) {
    const auto [entry, is_new] = resolved.try_emplace(stack);
    if (is_new) entry->second = resolver.resolve(stack);
    stack = entry->second;
  };
  for (Sample& sample : profile.samples) resolve(sample.stack);
}

}  // namespace unspool::naming
