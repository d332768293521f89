#pragma once

// How far chance alone can move a cost between two sets of runs. docs/commands/diff.md has the
// method.

#include <array>
#include <cstddef>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// For each sample, the variance that sampling gives to its value. Other events' get zero.
std::vector<double> sampling_variances(const Profile& profile, EventId event);

// The runs of one side, including those in which a row had no cost.
struct Exposure {
  size_t runs = 0;
  double sum = 0;  // Of what each run's cost is divided by: one, or its seconds.
};

// How the runs of a comparison were made.
struct Design {
  std::array<Exposure, 2> sides;  // Before and after.
  // The sides took turns. Neighbours are then compared, which cancels slow changes in the
  // machine's speed.
  bool is_paired = false;
  bool measures_time = false;
};

// With fewer runs in all, or fewer pairs, their spread says little of how much runs differ.
constexpr size_t kRunsForSpread = 6;
constexpr size_t kPairsForSpread = 5;

// One row's cost in the runs of both sides.
class Measurements {
 public:
  // Runs are added in order of their numbers. If they are paired, 0 goes with 1, and 2 with 3.
  void add(size_t run, size_t side, double value, double sampling_variance, double exposure);

  double sum(size_t side) const { return sides_[side].sum; }

  // The change in the mean that chance exceeds, in one direction, with the probability `risk`.
  double noise(const Design& design, double risk) const;

 private:
  struct Side {
    double sum = 0;
    double squares = 0;  // Of value² / exposure.
    double sampling_variance = 0;
  };

  // The variance of the change in the mean, as the runs' own spread shows it.
  double pooled_variance(const Design& design) const;
  double paired_variance(const Design& design) const;

  std::array<Side, 2> sides_;
  // Differences within pairs: that of the latest pair, and sums over those before it.
  size_t pair_ = 0;
  double difference_ = 0;
  double differences_ = 0;
  double squared_differences_ = 0;
};

// The values that a normal and a Student variable exceed with the probability `risk`.
double normal_threshold(double risk);
double student_threshold(double risk, double freedom);

}  // namespace unspool::profile
