#pragma once

#include <string>
#include <vector>

#include "profile/noise.h"
#include "profile/ranking.h"

namespace unspool::profile {

// What an amount is: the cost of one run, of one second, a percentage of its side's whole, or the
// cost of one of the calls that --during followed.
enum class Basis : uint8_t { run, second, share, call };

// The cost of some runs before a change and some after it, in one unit. RunCollector makes it.
struct Comparison {
  static constexpr EventId kBefore = 0;
  static constexpr EventId kAfter = 1;

  // One stack's cost in one run.
  struct Entry {
    ThreadId thread = 0;
    StackId stack = 0;
    double value = 0;
    double variance = 0;
  };

  struct Run {
    EventId side = kBefore;
    double exposure = 1;  // Dividing a value by this gives an amount.
    std::vector<Entry> entries;
    int64_t start_epoch_ns = 0;
  };

  // The amount that the sum of some values over all of a side's runs comes to.
  double amount(EventId side, double sum) const { return sum / design.sides[side].sum; }

  // The two sides are its events, each with the samples of all its runs.
  Profile profile;
  std::string event_name;
  Basis basis = Basis::run;
  Design design;
  std::vector<Run> runs;  // In order of time, where that is known.
};

// In amounts.
struct Change {
  FrameId frame = kNoFrame;  // As it stays for the total.
  double before = 0;
  double after = 0;
  // If nothing changed, then 99 times in 100 neither the total nor any row grows past its noise.
  double noise = 0;

  double growth() const { return after - before; }
  bool is_beyond_noise() const;
};

struct Changes {
  // As a percentage of the earlier total.
  double relative(double amount) const { return 100 * amount / total.before; }

  Change total;
  // Each frame with a cost on either side: those beyond their noise first, and then by size.
  std::vector<Change> rows;
};

Changes find_changes(const Comparison& comparison, const FrameTable& frames, Measure measure);

}  // namespace unspool::profile
