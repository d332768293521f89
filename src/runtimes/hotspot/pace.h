#pragma once

#include <cstdint>

#include "base/clock.h"

namespace unspool::runtimes::hotspot {

// Limits a search, whose length the JVM decides, to a twentieth of our time.
class Pace {
 public:
  bool is_due() const { return monotonic_ns() >= next_; }
  void rest_after(uint64_t start) {
    constexpr uint64_t kRestPerWork = 20;
    next_ = start + (kRestPerWork * (monotonic_ns() - start));
  }

 private:
  uint64_t next_ = 0;
};

}  // namespace unspool::runtimes::hotspot
