#pragma once

#include <cstdint>
#include <stop_token>

#include "net/outcome.h"
#include "push/delivery/parcel.h"

namespace unspool::push {

// Where profiles go. It is used by one thread, which it may block.
class Sink {
 public:
  struct Attempt {
    net::Outcome outcome;
    uint64_t samples = 0;     // How many it was for.
    uint64_t stored = 0;      // Of those, the ones that arrived even though it was refused.
    bool is_damaged = false;  // The parcel can't be read, so nothing was sent.
  };

  virtual ~Sink() = default;

  virtual bool takes_loose_parcels() const { return false; }

  // Makes one try at some or all of the samples that are not `done`. After `too_large`, the next is
  // at fewer. An exception counts as a failure that is worth another try.
  virtual Attempt send(const Parcel& parcel, Progress done, const std::stop_token& stop) = 0;
};

}  // namespace unspool::push
