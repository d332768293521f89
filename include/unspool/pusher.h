#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "unspool/profiler.h"
#include "unspool/push_settings.h"

namespace unspool {

// Every sample that a sink was given, or found in its spool, is in one of the first five counts.
struct DeliveryStats {
  uint64_t delivered = 0;
  uint64_t waiting = 0;
  uint64_t overflowed = 0;
  uint64_t refused = 0;
  uint64_t damaged = 0;

  std::string sink;
  uint64_t waiting_in_memory = 0;
  uint64_t waiting_bytes = 0;
  std::array<uint64_t, 4> requests{};  // Those accepted, failed, too large and refused.
  std::string problem;                 // Empty if the last request was accepted.
};

// Counts the objects whose symbols were to go to one destination.
struct ShippingStats {
  std::string destination;
  uint64_t shipped = 0;  // This includes those that were there already.
  uint64_t failed = 0;
  uint64_t waiting = 0;
};

// Sends profiles to servers and folders, and their objects' symbols to where those are kept. Each
// sink has a queue and a thread of its own, and tries again after a failure. Use a Pusher from one
// thread at a time, except where a function says otherwise. Failures throw Exception.
class Pusher {
 public:
  // Checks all that can be checked without the network.
  explicit Pusher(const PushSettings& settings);
  Pusher(Pusher&&) noexcept;
  Pusher& operator=(Pusher&&) noexcept;
  // Drops whatever is still queued in memory: call flush() first.
  ~Pusher();

  // Queues the profile, and waits for no sink. Its threads' labels go with it, and servers file it
  // under the label "service.name". Without `files`, no symbols are sent. If memory is scarce, the
  // queues give up some of their oldest profiles.
  void push(const profile::Profile& profile, const ObjectFiles& files = {},
            bool is_memory_scarce = false);
  // Throws if one of its threads has failed. A server that is down is not such a failure.
  void check() const;
  // Gives the sinks their time, warns of what they have not taken, and calls check(). Returns
  // whether everything has arrived. Nothing can be pushed afterwards.
  bool flush();

  // These two may be called from any thread.
  std::vector<DeliveryStats> deliveries() const;
  std::vector<ShippingStats> shipments() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace unspool
