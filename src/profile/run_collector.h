#pragma once

#include <optional>
#include <vector>

#include "profile/build_matching.h"
#include "profile/builder.h"
#include "profile/comparison.h"

namespace unspool::profile {

// Gathers the runs of a Comparison one at a time, keeping only a sum for each stack of each.
class RunCollector {
 public:
  // Throws if the event measures something else than those of the earlier runs.
  void add(EventId side, Profile profile, EventId event);

  // Adds both sides: the calls that did not meet the condition of --during, and those that did.
  // Throws if the profile has no such calls.
  void add_calls(Profile profile, EventId event);

  // Per call if calls were added, per second if a run is only a window on its target, and otherwise
  // per run.
  Basis natural_basis() const;
  // Whether some runs may be windows, for all that their files say, and the sides differ in length.
  bool has_doubtful_lengths() const;

  // Throws if a side has no cost, or if a run lacks the length that `basis` needs.
  Comparison finish(Basis basis) &&;

 private:
  // What a run's file says of it.
  struct Origin {
    Event event;
    Extent extent = Extent::unknown;
    int64_t duration_ns = 0;
    uint64_t calls = 0;
  };

  const Event& first_named_event() const;
  Event common_event() const;

  Builder builder_;
  FileMatcher files_;
  bool all_have_files_ = true;
  bool compares_calls_ = false;
  std::vector<Comparison::Run> runs_;
  std::vector<Origin> origins_;  // By run.
};

}  // namespace unspool::profile
