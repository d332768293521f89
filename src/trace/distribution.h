#pragma once

#include <vector>

#include "triggers/probes/summary.h"

namespace unspool::trace {

// Wide enough for any measured value, signed or not, and for their sum.
__extension__ using Number = __int128;

// The values that a summary measured for one key.
class Distribution {
 public:
  // The values from `from` up to, but not including, `to`.
  struct Range {
    Number from = 0;
    Number to = 0;
    uint64_t count = 0;
  };

  explicit Distribution(const triggers::Totals& totals);

  uint64_t count() const { return count_; }
  Number total() const { return total_; }
  // The mean of the bucket that holds the value of that rank, which is within a sixteenth of it.
  Number percentile(unsigned percent) const;
  // One range for each power of two from the least value to the greatest, and one for zero.
  std::vector<Range> ranges() const;

 private:
  struct Bucket {
    Number mean = 0;
    uint64_t count = 0;
  };

  std::vector<Bucket> buckets_;  // In order of value.
  uint64_t count_ = 0;
  Number total_ = 0;
};

}  // namespace unspool::trace
