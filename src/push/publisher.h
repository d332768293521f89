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
#include "push/delivery/stats.h"
#include "push/sinks/protocol.h"

namespace unspool::push {

class Courier;
class Shipper;

struct Receiver {
  std::string url;  // Empty if it is not used.
  net::Access access;
};

struct PublisherOptions {
  Receiver otlp;
  OtlpDialect otlp_dialect;
  Receiver pyroscope;
  Receiver parca;
  CodeGuruOptions codeguru;
  std::string folder;
  uint64_t folder_bytes = kGiB;
  bool is_default_folder = false;  // The user did not name it, so `owner` does not apply.
  uint64_t request_bytes = kMiB;
  uint64_t flush_ns = 10 * kSecond;

  // The sinks share these equally.
  uint64_t queue_bytes = UINT64_MAX;
  std::string spool;
  uint64_t spool_bytes = kGiB;

  bool uploads_to_parca = false;
  std::string symbol_store;
  uint64_t symbol_store_bytes = 4 * kGiB;
  std::vector<std::string> debug_folders;

  // With whose rights the folder, the spool and the symbol store are written, if not our own.
  std::optional<User> owner;

  size_t remote_sinks() const;
};

// Hands each profile to every sink, and its objects to wherever symbols are kept.
class Publisher {
 public:
  // Checks all that can be checked without the network.
  Publisher(PublisherOptions options, Log& log);
  ~Publisher();

  // Does not wait for any sink. `files` are by ObjectId.
  void publish(const profile::Profile& profile, std::span<const elf::FilePtr> files,
               Memory memory = Memory::enough);

  // At the end: gives the sinks their time, and warns of what they have not taken. Returns whether
  // everything that was ever published has arrived.
  bool flush();

  // These two may be called from any thread.
  std::vector<DeliveryStats> deliveries() const;
  std::vector<ShippingStats> shipments() const;

 private:
  void add_remote_sinks();
  void add_shippers();
  net::Endpoint connect(const Receiver& receiver, std::string_view name) const;
  uint64_t queue_share() const;

  PublisherOptions options_;
  Log& log_;
  std::vector<std::unique_ptr<Courier>> couriers_;
  std::vector<std::unique_ptr<Shipper>> shippers_;
};

}  // namespace unspool::push
