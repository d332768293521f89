#include "profile/comparison.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace unspool::profile {
namespace {

// The chances of a false alarm from the total, and from all the rows together. They add up to less
// than one in 100, since real runs don't quite follow the normal curve.
constexpr double kRiskOfTotal = 0.004;
constexpr double kRiskOfRows = 0.003;

using Sides = std::array<Measurements, 2>;

Change change_of(const Comparison& comparison, FrameId frame, const Sides& sides) {
  return {frame, comparison.amount(Comparison::kBefore, sides[0].sum),
          comparison.amount(Comparison::kAfter, sides[1].sum)};
}

double noise_of(const Comparison& comparison, const Sides& sides, double risk) {
  return noise_between(sides[0], comparison.exposures[0], sides[1], comparison.exposures[1], risk);
}

}  // namespace

bool Change::is_beyond_noise() const { return std::abs(growth()) > noise; }

Changes find_changes(const Comparison& comparison, const FrameTable& frames, Measure measure) {
  std::vector<Sides> rows(frames.size());
  Sides total;
  Charger charger(comparison.profile, frames);
  for (const Comparison::Run& run : comparison.runs) {
    struct Sums {
      double value = 0;
      double variance = 0;
    };
    absl::flat_hash_map<FrameId, Sums> by_frame;
    Sums all;
    for (const auto& [thread, stack, value, variance] : run.entries) {
      all = {all.value + value, all.variance + variance};
      for (const FrameId frame : charger.frames_of(frames.of_process(thread), stack, measure)) {
        by_frame[frame].value += value;
        by_frame[frame].variance += variance;
      }
    }
    total[run.side].add_run(all.value, all.variance, run.exposure);
    for (const auto& [frame, sums] : by_frame) {
      rows[frame][run.side].add_run(sums.value, sums.variance, run.exposure);
    }
  }

  Changes changes{change_of(comparison, kNoFrame, total)};
  changes.total.noise = noise_of(comparison, total, kRiskOfTotal);
  // The rows share their risk by size, so that thousands of small ones don't blunt the large ones.
  const auto size_of = [](const Sides& sides) { return sides[0].sum + sides[1].sum; };
  double all_sizes = 0;
  for (const Sides& sides : rows) all_sizes += size_of(sides);
  for (FrameId frame = 0; frame < rows.size(); ++frame) {
    if (size_of(rows[frame]) == 0) continue;
    changes.rows.emplace_back(change_of(comparison, frame, rows[frame])).noise =
        noise_of(comparison, rows[frame], kRiskOfRows * size_of(rows[frame]) / all_sizes);
  }
  const auto rank = [](const Change& change) {
    return std::tuple(change.is_beyond_noise(), std::abs(change.growth()), change.after);
  };
  std::ranges::sort(changes.rows, [&](const Change& a, const Change& b) {
    return std::forward_as_tuple(rank(b), frames[a.frame].name, a.frame) <
           std::forward_as_tuple(rank(a), frames[b.frame].name, b.frame);
  });
  return changes;
}

}  // namespace unspool::profile
