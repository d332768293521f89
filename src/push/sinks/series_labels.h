#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>

#include "base/log.h"
#include "unspool/profile.h"

namespace unspool::push {

// Servers make a series of each set of labels, and refuse profiles once they have too many. So this
// lets a context's label through only if its value recurs, as a tenant's name does and a request's
// id does not. It remembers values from one profile to the next. The publishing thread uses it.
class SeriesLabels {
 public:
  explicit SeriesLabels(Log& log) : log_(log) {}

  // Leaves each context with the labels that may become series, and with the ids of its span.
  void fit(profile::Profile& profile);

 private:
  struct Value {
    int64_t first_seen = INT64_MAX;  // These are times since the epoch.
    int64_t last_seen = INT64_MIN;
    bool is_admitted = false;
  };

  struct Key {
    absl::flat_hash_map<std::string, Value> values;
    size_t admitted = 0;
  };

  void forget_unseen(int64_t now);
  void note(const profile::Profile& profile);
  void note(const std::string& name, const std::string& text, const Value& seen,
            int64_t least_span);
  profile::Labels admitted_in(const profile::Labels& context, size_t room, int64_t now);

  Log& log_;
  std::map<std::string, Key> keys_;
  absl::flat_hash_map<profile::Labels, int64_t> sets_;  // Those let through, and when last.
};

// Returns a label's key or an event's name as Pyroscope and Parca need it, with `_` for
// punctuation.
std::string identifier(std::string name);

}  // namespace unspool::push
