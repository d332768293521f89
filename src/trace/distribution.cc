#include "trace/distribution.h"

#include <bit>
#include <cstdlib>

namespace unspool::trace {
namespace {

// Undoes bucket_of in bpf/summaries.h.
uint64_t least_in(unsigned bucket) {
  constexpr unsigned kPerPower = 1U << abi::HISTOGRAM_BITS;
  if (bucket < kPerPower) return bucket;
  return uint64_t{kPerPower + (bucket % kPerPower)} << ((bucket / kPerPower) - 1);
}

Distribution::Range range_around(Number value) {
  const Number power = std::bit_floor(static_cast<uint64_t>(value < 0 ? -value : value));
  if (value < 0) return {1 - (2 * power), 1 - power};
  return {power, value == 0 ? 1 : 2 * power};
}

}  // namespace

Distribution::Distribution(const triggers::Totals& totals) {
  for (const auto& [number, bucket] : totals.buckets) {
    // The sum may have wrapped, but how far it lies above the least that it could be seldom has.
    const uint64_t least = least_in(static_cast<unsigned>(std::abs(number)));
    const Number magnitudes =
        (Number{least} * bucket.count) + (bucket.magnitudes - (least * bucket.count));
    const Number sum = number < 0 ? -magnitudes : magnitudes;
    buckets_.push_back({sum / bucket.count, bucket.count});
    count_ += bucket.count;
    total_ += sum;
  }
}

Number Distribution::percentile(unsigned percent) const {
  const uint64_t rank = ((count_ * percent) + 99) / 100;
  uint64_t seen = 0;
  for (const Bucket& bucket : buckets_) {
    seen += bucket.count;
    if (seen >= rank) return bucket.mean;
  }
  return 0;
}

std::vector<Distribution::Range> Distribution::ranges() const {
  std::vector<Range> ranges;
  for (const Bucket& bucket : buckets_) {
    while (ranges.empty() || ranges.back().to <= bucket.mean)
      ranges.push_back(range_around(ranges.empty() ? bucket.mean : ranges.back().to));
    ranges.back().count += bucket.count;
  }
  return ranges;
}

}  // namespace unspool::trace
