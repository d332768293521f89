#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/user.h"
#include "push/delivery/queue.h"
#include "push/sinks/protocol.h"
#include "push/sinks/series_labels.h"
#include "unspool/pusher.h"

namespace unspool::push {

class Courier;
class Shipper;

// Hands each profile to every sink, and its objects to wherever symbols are kept. It is what
// a Pusher is made of, and the same threads may call it.
class Publisher {
 public:
  // Checks all that can be checked without the network.
  Publisher(PushSettings options, Log& log);
  ~Publisher();

  // Does not wait for any sink. `files` are by ObjectId.
  void publish(const profile::Profile& profile, std::span<const elf::FilePtr> files,
               Memory memory = Memory::enough);

  // At the end: gives the sinks their time, and warns of what they have not taken. Returns whether
  // everything that was ever published has arrived.
  bool flush();
  // Throws if the thread of a sink has failed.
  void check() const;

  // These two may be called from any thread.
  std::vector<DeliveryStats> deliveries() const;
  std::vector<ShippingStats> shipments() const;

 private:
  void add_remote_sinks();
  void add_shippers();
  net::Endpoint connect(const Receiver& receiver, std::string_view name) const;
  uint64_t queue_share() const;
  void hand_out(const profile::Profile& profile, std::span<const elf::FilePtr> files,
                std::span<const std::unique_ptr<Courier>> couriers, Memory memory) const;

  PushSettings options_;
  Log& log_;
  SeriesLabels series_labels_{log_};
  std::vector<std::unique_ptr<Courier>> couriers_;  // Those of servers come first.
  std::vector<std::unique_ptr<Shipper>> shippers_;
};

}  // namespace unspool::push
