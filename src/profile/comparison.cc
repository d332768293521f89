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

Change change_of(const Comparison& comparison, FrameId frame, const Measurements& row,
                 double risk) {
  return {frame, comparison.amount(Comparison::kBefore, row.sum(Comparison::kBefore)),
          comparison.amount(Comparison::kAfter, row.sum(Comparison::kAfter)),
          row.noise(comparison.design, risk)};
}

}  // namespace

bool Change::is_beyond_noise() const { return std::abs(growth()) > noise; }

Changes find_changes(const Comparison& comparison, const FrameTable& frames, Measure measure) {
  std::vector<Measurements> rows(frames.size());
  Measurements total;
  Charger charger(comparison.profile, frames);
  for (size_t number = 0; number < comparison.runs.size(); ++number) {
    const Comparison::Run& run = comparison.runs[number];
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
    total.add(number, run.side, all.value, all.variance, run.exposure);
    for (const auto& [frame, sums] : by_frame) {
      rows[frame].add(number, run.side, sums.value, sums.variance, run.exposure);
    }
  }

  Changes changes{change_of(comparison, kNoFrame, total, kRiskOfTotal)};
  // The rows share their risk by size, so that thousands of small ones don't blunt the large ones.
  const auto size_of = [](const Measurements& row) {
    return row.sum(Comparison::kBefore) + row.sum(Comparison::kAfter);
  };
  double all_sizes = 0;
  for (const Measurements& row : rows) all_sizes += size_of(row);
  for (FrameId frame = 0; frame < rows.size(); ++frame) {
    const double risk = kRiskOfRows * size_of(rows[frame]) / all_sizes;
    if (risk > 0) changes.rows.push_back(change_of(comparison, frame, rows[frame], risk));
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
