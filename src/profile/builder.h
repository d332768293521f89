#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// The most that a profile's values may add up to, which keeps every sum of them from overflowing.
constexpr int64_t kMostTotalValue = int64_t{1} << 61;

// The name of an event about which a file says nothing.
constexpr std::string_view kAnonymousEvent = "samples";

// Whether the event's file did not say what it counts, as folded text does not.
bool is_anonymous(const Event& event);

constexpr bool is_count(Unit unit) { return unit == Unit::samples || unit == Unit::events; }

// Zero if the event does not measure time.
uint64_t nanoseconds_per_value(const Event& event);

void add_counts(Quality& total, const Quality& more);

// Puts labels in the form that Profile::contexts has. Of labels with one key, the last counts.
Labels as_context(const Labels& labels);

// Builds a profile in which nothing is stored twice. Its tables only grow.
class Builder {
 public:
  using Keep = std::function<bool(const Sample&)>;

  Profile& profile() { return profile_; }
  const Profile& profile() const { return profile_; }

  ObjectId intern(const Object& object);
  FunctionId intern(const Function& function);
  LocationId intern(const Location& location);
  ThreadId intern(const Thread& thread);
  ContextId intern(const Labels& context);

  // Throws if the total would pass kMostTotalValue.
  void add(const Sample& sample);

  // Removes the samples from the one at `first` on, and returns them. What they refer to stays.
  std::vector<Sample> take_samples(size_t first = 0);

  // Adds the samples of `other` that `keep` accepts, what they refer to, and its quality counts.
  // Events of one name become one; if their periods differ, it counts nanoseconds.
  void merge(const Profile& other, const Keep& keep = {});

 private:
  class Translation;

  void merge_heading(const Profile& other);
  EventId merge_event(const Event& event);
  void rescale(EventId event, uint64_t factor);
  int64_t scaled(int64_t value, uint64_t factor) const;

  Profile profile_;
  int64_t total_ = 0;
  bool has_merged_ = false;
  absl::flat_hash_map<std::tuple<std::string, std::string, uint64_t, uint64_t, uint64_t, bool>,
                      ObjectId>
      objects_;
  absl::flat_hash_map<std::tuple<std::string, std::string, std::string, uint32_t, std::string>,
                      FunctionId>
      functions_;
  absl::flat_hash_map<std::vector<uint64_t>, LocationId> locations_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, std::string, std::string, Labels>, ThreadId>
      threads_;
  absl::flat_hash_map<Labels, ContextId> contexts_;
};

}  // namespace unspool::profile
