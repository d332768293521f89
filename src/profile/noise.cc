#include "profile/noise.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/clock.h"
#include "profile/builder.h"

namespace unspool::profile {
namespace {

// Even on a quiet machine, the same work costs about this much more or less from run to run.
constexpr double kLeastDrift = 0.01;
constexpr double kLeastDriftOfTime = 0.02;

double square(double value) { return value * value; }

// What one draw weighs, where an entry may be the sum of several and does not say of how many.
double weight_of_a_draw(const Profile& profile, EventId event) {
  // Among this many entries the lightest is likely to be a single draw.
  constexpr size_t kEnoughEntries = 20;
  int64_t lightest = INT64_MAX;
  size_t entries = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.event != event) continue;
    lightest = std::min(lightest, sample.value);
    ++entries;
  }
  const Event& kind = profile.events[event];
  // perf's folded text weighs each sample by its period, and other tools' counts them.
  const bool may_be_periods =
      is_anonymous(kind) && (entries >= kEnoughEntries || kind.decimals != 0);
  return is_count(kind.unit) && !may_be_periods ? 1 : static_cast<double>(lightest);
}

}  // namespace

std::vector<double> sampling_variances(const Profile& profile, EventId event) {
  const Event& kind = profile.events[event];
  const bool is_counter = kind.unit == Unit::events && kind.name.find(':') == std::string::npos;
  const double draw = weight_of_a_draw(profile, event);
  std::vector<double> variances;
  variances.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    const auto value = static_cast<double>(sample.event == event ? sample.value : 0);
    if (sample.time_ns == Sample::kNoTime || !(is_counter || kind.unit == Unit::nanoseconds)) {
      variances.push_back(value * draw);
    } else if (sample.duration_ns == 0) {
      variances.push_back(square(value));  // One tick, of the clock or a counter.
    } else {
      // A wait is timed exactly, but no two runs wait alike. It counts as if it had been sampled.
      variances.push_back(value * std::min<double>(value, kMillisecond));
    }
  }
  return variances;
}

void Measurements::add(size_t run, size_t side, double value, double sampling_variance,
                       double exposure) {
  sides_[side].sum += value;
  sides_[side].squares += square(value) / exposure;
  sides_[side].sampling_variance += sampling_variance;
  if (std::exchange(pair_, run / 2) != run / 2) {
    differences_ += difference_;
    squared_differences_ += square(std::exchange(difference_, 0));
  }
  difference_ += (side == 0 ? -value : value) / exposure;
}

double Measurements::noise(const Design& design, double risk) const {
  const double drift = design.measures_time ? kLeastDriftOfTime : kLeastDrift;
  double sampling_variance = 0;
  double drift_variance = 0;
  for (const size_t side : {0, 1}) {
    const auto [runs, exposure] = design.sides[side];
    sampling_variance += sides_[side].sampling_variance / square(exposure);
    drift_variance += square(drift * sides_[side].sum / exposure) / static_cast<double>(runs);
  }
  // If nothing changed, both sides were sampled at one rate. A side that is much the smaller may
  // then have no sample by chance, and so seem to have no variance.
  const double at_one_rate = (sides_[0].sampling_variance + sides_[1].sampling_variance) /
                             (design.sides[0].sum * design.sides[1].sum);
  const double least_variance = std::max(sampling_variance, at_one_rate) + drift_variance;
  const double least = normal_threshold(risk) * std::sqrt(least_variance);
  const size_t runs = design.sides[0].runs + design.sides[1].runs;
  if (runs == 2) return least;

  // With very few runs Student's threshold is so high that a doubling would pass, so those get the
  // threshold of the fewest that it suits.
  const size_t freedom = design.is_paired ? (runs / 2) - 1 : std::max(runs, kRunsForSpread) - 2;
  const double variance = design.is_paired ? paired_variance(design) : pooled_variance(design);
  return std::max(least, student_threshold(risk, static_cast<double>(freedom)) *
                             std::sqrt(std::max(0.0, variance)));
}

double Measurements::pooled_variance(const Design& design) const {
  const auto [before, after] = design.sides;
  const double scatter = (sides_[0].squares - (square(sides_[0].sum) / before.sum)) +
                         (sides_[1].squares - (square(sides_[1].sum) / after.sum));
  return scatter / static_cast<double>(before.runs + after.runs - 2) *
         ((1 / before.sum) + (1 / after.sum));
}

double Measurements::paired_variance(const Design& design) const {
  const auto pairs = static_cast<double>(design.sides[0].runs);
  const double scatter =
      squared_differences_ + square(difference_) - (square(differences_ + difference_) / pairs);
  return scatter / (pairs - 1) / pairs;
}

double normal_threshold(double risk) {
  // Newton's method on the logarithm of the tail, which is concave: it closes in from above.
  constexpr int kSteps = 6;
  double threshold = std::sqrt(-2 * std::log(risk));
  for (int step = 0; step < kSteps; ++step) {
    const double tail = std::erfc(threshold / std::numbers::sqrt2) / 2;
    const double density = std::exp(-square(threshold) / 2) / std::sqrt(2 * std::numbers::pi);
    threshold += std::log(tail / risk) * tail / density;
  }
  return threshold;
}

// Wallace's approximation (1959), which is within a few percent from four degrees of freedom.
double student_threshold(double risk, double freedom) {
  const double scaled = normal_threshold(risk) * ((8 * freedom) + 3) / ((8 * freedom) + 1);
  return std::sqrt(freedom * std::expm1(square(scaled) / freedom));
}

}  // namespace unspool::profile
