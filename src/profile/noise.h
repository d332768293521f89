#pragma once

// How far chance alone can move a cost between two sets of runs. docs/commands/diff.md has the
// method.

#include <cstddef>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// For each sample, the variance that sampling gives to its value. Other events' get zero.
std::vector<double> sampling_variances(const Profile& profile, EventId event);

// One row's cost over the runs of one side.
struct Measurements {
  // `exposure` is what the run's cost is divided by: one, or its seconds.
  void add_run(double value, double sampling_variance, double exposure);

  double sum = 0;
  double squares = 0;  // The sum of value² / exposure.
  double variance = 0;
};

// The runs of one side, including those in which a row had no cost.
struct Exposure {
  size_t runs = 0;
  double sum = 0;
};

// With fewer runs in all, their spread says little of how much runs differ.
constexpr size_t kRunsForSpread = 6;

// The change in the mean that chance exceeds, in one direction, with the probability `risk`.
double noise_between(const Measurements& before, const Exposure& before_exposure,
                     const Measurements& after, const Exposure& after_exposure, double risk);

// The values that a normal and a Student variable exceed with the probability `risk`.
double normal_threshold(double risk);
double student_threshold(double risk, double freedom);

}  // namespace unspool::profile
