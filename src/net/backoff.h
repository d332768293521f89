#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>

#include "base/clock.h"

namespace unspool::net {

inline std::chrono::nanoseconds time_until(uint64_t moment) {
  return std::chrono::nanoseconds(moment - std::min(moment, monotonic_ns()));
}

// Waits that double with each failure. They are spread at random, so that a fleet which lost its
// receiver at one moment does not come back at one moment.
class Backoff {
 public:
  static constexpr uint64_t kFirst = kSecond / 2;
  static constexpr uint64_t kLongest = 60 * kSecond;
  static constexpr uint64_t kLongestAsked = 900 * kSecond;

  // At least `asked_ns`, within reason.
  uint64_t next(uint64_t asked_ns = 0) {
    const uint64_t least = std::max(ceiling_ / 2, std::min(asked_ns, kLongestAsked));
    const uint64_t wait = std::uniform_int_distribution(least, least + (ceiling_ / 2))(random_);
    ceiling_ = std::min(2 * ceiling_, kLongest);
    return wait;
  }

  void reset() { ceiling_ = kFirst; }

 private:
  uint64_t ceiling_ = kFirst;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace unspool::net
