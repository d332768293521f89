#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace unspool::push {

// Every sample that a courier was given, or found in its spool, is in one of the first five counts.
struct DeliveryStats {
  uint64_t delivered = 0;
  uint64_t waiting = 0;
  uint64_t overflowed = 0;
  uint64_t refused = 0;
  uint64_t damaged = 0;

  std::string sink;
  uint64_t waiting_in_memory = 0;
  uint64_t waiting_bytes = 0;
  std::array<uint64_t, 4> requests{};  // By Outcome::Kind.
  std::string problem;                 // Empty if the last request was accepted.
};

// In objects.
struct ShippingStats {
  std::string destination;
  uint64_t shipped = 0;  // Or found to be there already.
  uint64_t failed = 0;
  uint64_t waiting = 0;
};

}  // namespace unspool::push
