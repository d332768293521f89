#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "base/worker.h"
#include "net/backoff.h"
#include "push/delivery/queue.h"
#include "push/delivery/sink.h"
#include "unspool/pusher.h"

namespace unspool::push {

// Takes parcels to one sink, in order, on a thread of its own: a slow sink holds up nothing else.
class Courier {
 public:
  Courier(std::string name, std::unique_ptr<Sink> sink, QueueLimits limits, Log& log);

  // Whether the next parcel would go straight to the sink, and so need not be packed.
  bool takes_loose_parcel() const;
  void add(const ParcelPtr& parcel, Memory memory = Memory::enough);

  // The end is near: cuts the back-off short, though not a wait that the receiver asked for.
  void hurry();
  // Waits until nothing is left or `deadline` has come, and then tells the thread to end.
  void drain(uint64_t deadline);
  // After drain(): waits for the thread, which may take a second to abandon a request.
  void join() { thread_.join(); }
  // Throws if the thread has failed, after which nothing more is sent.
  void check() const { thread_.check(); }

  DeliveryStats stats() const;

 private:
  void run(const std::stop_token& stop);
  void settle(const Sink::Attempt& attempt);
  void report(const net::Outcome& outcome);

  std::unique_ptr<Sink> sink_;
  Log& log_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Queue queue_;
  net::Backoff backoff_;
  uint64_t next_try_ = 0;
  uint64_t asked_to_wait_until_ = 0;
  uint64_t next_outage_warning_ = 0;  // Zero unless there is an outage.
  uint64_t next_refusal_warning_ = 0;
  uint64_t next_remark_ = 0;
  uint64_t next_overflow_warning_ = 0;
  DeliveryStats stats_;
  Worker thread_;
};

}  // namespace unspool::push
