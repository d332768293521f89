#pragma once

#include <cstdint>
#include <ctime>

namespace unspool {

constexpr uint64_t kMicrosecond = 1000;
constexpr uint64_t kMillisecond = 1000 * kMicrosecond;
constexpr uint64_t kSecond = 1000 * kMillisecond;

constexpr uint64_t to_ns(timespec time) {
  return (static_cast<uint64_t>(time.tv_sec) * kSecond) + static_cast<uint64_t>(time.tv_nsec);
}

inline uint64_t clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return to_ns(time);
}

// The clock of every record from the kernel.
inline uint64_t monotonic_ns() { return clock_ns(CLOCK_MONOTONIC); }
inline uint64_t epoch_ns() { return clock_ns(CLOCK_REALTIME); }

}  // namespace unspool
