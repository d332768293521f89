#pragma once

#include <absl/container/flat_hash_map.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "base/log.h"
#include "base/worker.h"
#include "elf/debug_files.h"
#include "net/backoff.h"
#include "net/endpoint.h"
#include "unspool/pusher.h"

namespace unspool::push {

// Takes an object and its separate debug file, which may be null, to where symbols are kept. It
// returns nothing while someone else's upload of that object is under way, which may yet fail.
using SymbolDestination = std::function<std::optional<net::Outcome>(
    const elf::File& object, const elf::File* debug_file, const std::stop_token& stop)>;

// By Parca's debuginfo service, which is asked first whether it has the build ID.
SymbolDestination parca_destination(net::Endpoint endpoint, const Transport& transport);

// Takes each object that has a build ID to one destination, once, on a thread of its own. Waiting
// files are held open, so it gives up on one after a few tries, until it is next in a profile.
class Shipper {
 public:
  Shipper(std::string name, SymbolDestination destination, std::vector<std::string> debug_folders,
          Log& log);

  void offer(std::span<const elf::FilePtr> files);

  // As in Courier.
  void drain(uint64_t deadline);
  void join() { thread_.join(); }
  // Throws if the thread has failed, after which nothing more is sent.
  void check() const { thread_.check(); }

  ShippingStats stats() const;

 private:
  struct Item {
    elf::FilePtr file;
    uint64_t not_before = 0;
    net::Backoff postponements;
  };

  void run(const std::stop_token& stop);
  void insert(Item item);
  std::optional<net::Outcome> ship(const elf::File& file, const std::stop_token& stop);

  SymbolDestination destination_;
  elf::DebugFiles debug_files_;
  Log& log_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Item> waiting_;  // By `not_before`. The first stays here until it is done.
  absl::flat_hash_map<std::string, uint64_t> offered_at_;  // By build ID.
  ShippingStats stats_;
  Worker thread_;
};

}  // namespace unspool::push
