#include "push/delivery/courier.h"

#include "base/units.h"

namespace unspool::push {
namespace {

using Kind = net::Outcome::Kind;

constexpr uint64_t kWarningInterval = 300 * kSecond;

bool is_due(uint64_t& next_warning) {
  if (monotonic_ns() < next_warning) return false;
  next_warning = monotonic_ns() + kWarningInterval;
  return true;
}

}  // namespace

Courier::Courier(std::string name, std::unique_ptr<Sink> sink, QueueLimits limits, Log& log)
    : sink_(std::move(sink)),
      log_(log),
      queue_(std::move(limits), log),
      stats_{.sink = std::move(name)} {
  const auto wake_waiters = [this] {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  };
  thread_.start("unspool-send", [this](const std::stop_token& stop) { run(stop); }, wake_waiters);
}

bool Courier::takes_loose_parcel() const {
  const std::scoped_lock lock(mutex_);
  return queue_.empty() && !queue_.has_spool() && sink_->takes_loose_parcels();
}

void Courier::add(const ParcelPtr& parcel, Memory memory) {
  const std::scoped_lock lock(mutex_);
  const uint64_t before = queue_.losses().overflow;
  queue_.push(parcel, memory);
  if (const uint64_t lost = queue_.losses().overflow;
      lost > before && is_due(next_overflow_warning_)) {
    log_.warn(
        "{}: the queue is full, and has dropped its oldest {} samples; give it room with "
        "--spool and --spool-size",
        stats_.sink, format_count(lost));
  }
  changed_.notify_all();
}

void Courier::hurry() {
  const std::scoped_lock lock(mutex_);
  backoff_.reset();
  next_try_ = asked_to_wait_until_;
  changed_.notify_all();
}

void Courier::drain(uint64_t deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, net::time_until(deadline),
                    [&] { return queue_.empty() || next_try_ > deadline || thread_.has_failed(); });
  thread_.request_stop();
}

DeliveryStats Courier::stats() const {
  const std::scoped_lock lock(mutex_);
  DeliveryStats stats = stats_;
  stats.waiting = queue_.samples();
  stats.waiting_in_memory = queue_.samples_in_memory();
  stats.waiting_bytes = queue_.bytes();
  stats.overflowed = queue_.losses().overflow;
  stats.damaged = queue_.losses().damaged;
  return stats;
}

void Courier::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
    if (const uint64_t planned = next_try_; monotonic_ns() < planned) {
      changed_.wait_for(lock, stop, net::time_until(planned), [&] { return next_try_ != planned; });
      continue;
    }
    if (const std::optional<Queue::Position> position = queue_.front()) {
      lock.unlock();
      Sink::Attempt attempt;
      try {
        attempt = sink_->send(*position->parcel, position->done, stop);
      } catch (const std::exception& error) {
        attempt.outcome = {Kind::failed, error.what()};
      }
      lock.lock();
      settle(attempt);
    }
    changed_.notify_all();
  }
}

void Courier::settle(const Sink::Attempt& attempt) {
  const net::Outcome& outcome = attempt.outcome;
  if (attempt.is_damaged) return queue_.drop_damaged(outcome.message);
  ++stats_.requests.at(static_cast<size_t>(outcome.kind));
  if (outcome.kind == Kind::accepted) stats_.delivered += attempt.samples;
  if (outcome.kind == Kind::refused) {
    stats_.delivered += attempt.stored;
    stats_.refused += attempt.samples - attempt.stored;
  }
  const bool is_done = outcome.kind == Kind::accepted || outcome.kind == Kind::refused;
  queue_.advance(is_done ? attempt.samples : 0);
  if (outcome.kind == Kind::failed) {
    const uint64_t now = monotonic_ns();
    asked_to_wait_until_ = now + std::min(outcome.delay_ns, net::Backoff::kLongestAsked);
    next_try_ = now + backoff_.next(outcome.delay_ns);
  } else {
    backoff_.reset();
  }
  log_.verbose("{}: {} samples: {}", stats_.sink, attempt.samples,
               outcome.message.empty() ? "accepted" : outcome.message);
  if (outcome.kind != Kind::too_large) report(outcome);
}

// The counts make each message differ from the last, which the log would otherwise hold back.
void Courier::report(const net::Outcome& outcome) {
  stats_.problem = outcome.is_accepted() ? "" : outcome.message;
  if (outcome.kind == Kind::failed) {
    if (!is_due(next_outage_warning_)) return;
    log_.warn("{}: {}; trying again, with {} samples waiting and {} delivered", stats_.sink,
              outcome.message, format_count(queue_.samples()), format_count(stats_.delivered));
    return;
  }
  if (outcome.is_accepted() && std::exchange(next_outage_warning_, 0) != 0) {
    log_.notice("{}: delivering again; {} samples so far", stats_.sink,
                format_count(stats_.delivered));
  }
  if (outcome.kind == Kind::refused && is_due(next_refusal_warning_)) {
    log_.warn("{}: {}; {} samples refused so far", stats_.sink, outcome.message,
              format_count(stats_.refused));
  }
  if (outcome.is_accepted() && !outcome.message.empty() && is_due(next_remark_)) {
    log_.warn("{}: {}", stats_.sink, outcome.message);
  }
}

}  // namespace unspool::push
