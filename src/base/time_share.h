#pragma once

#include <algorithm>
#include <cstdint>

namespace unspool {

// Holds recurring work, whose length the target decides, to one part in `parts` of the time. One
// thread at a time may use it.
class TimeShare {
 public:
  // `credit` is how much work may be done at once before any rest is due.
  explicit TimeShare(uint64_t parts, uint64_t credit = 0) : parts_(parts), lead_(parts * credit) {}

  // Counts `work` nanoseconds that began at `start`.
  void charge(uint64_t start, uint64_t work) {
    paid_at_ = std::max(paid_at_, start) + (parts_ * work);
  }
  // Forgives all that is owed at `start`, other than for `work` nanoseconds and the credit.
  void forgive_beyond(uint64_t start, uint64_t work) {
    paid_at_ = std::min(paid_at_, start + lead_ + (parts_ * work));
  }
  // The earliest time for more work.
  uint64_t due() const { return paid_at_ - std::min(paid_at_, lead_); }

 private:
  uint64_t parts_;
  uint64_t lead_;
  uint64_t paid_at_ = 0;  // When the work so far will be within its share.
};

}  // namespace unspool
