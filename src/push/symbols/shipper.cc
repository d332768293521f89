#include "push/symbols/shipper.h"

#include <algorithm>

#include "elf/damage.h"

namespace unspool::push {
namespace {

constexpr size_t kMostWaiting = 1024;
constexpr size_t kMostRemembered = 20'000;
constexpr int kMostTries = 4;
// In case the destination has lost it. Asking again costs little.
constexpr uint64_t kRememberedFor = 3600 * kSecond;

}  // namespace

Shipper::Shipper(std::string name, SymbolDestination destination,
                 std::vector<std::string> debug_folders, Log& log)
    : destination_(std::move(destination)),
      debug_files_(std::move(debug_folders), log),
      log_(log),
      stats_{.destination = std::move(name)} {
  const auto wake_waiters = [this] {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  };
  thread_.start(
      "unspool-symbols", [this](const std::stop_token& stop) { run(stop); }, wake_waiters);
}

void Shipper::offer(std::span<const elf::FilePtr> files) {
  const std::scoped_lock lock(mutex_);
  if (offered_at_.size() >= kMostRemembered) offered_at_.clear();
  const uint64_t now = monotonic_ns();
  for (const elf::FilePtr& file : files) {
    if (!file || file->build_id().empty() || file->path().starts_with('[')) continue;
    if (waiting_.size() >= kMostWaiting) break;
    const auto [entry, is_new] = offered_at_.try_emplace(file->build_id(), now);
    if (!is_new && now - entry->second < kRememberedFor) continue;
    entry->second = now;
    insert({file, now});
  }
  if (!waiting_.empty()) changed_.notify_all();
}

void Shipper::drain(uint64_t deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, net::time_until(deadline),
                    [this] { return waiting_.empty() || thread_.has_failed(); });
  thread_.request_stop();
}

ShippingStats Shipper::stats() const {
  const std::scoped_lock lock(mutex_);
  ShippingStats stats = stats_;
  stats.waiting = waiting_.size();
  return stats;
}

void Shipper::insert(Item item) {
  const auto place = std::ranges::upper_bound(waiting_, item.not_before, {}, &Item::not_before);
  waiting_.insert(place, std::move(item));
}

std::optional<net::Outcome> Shipper::ship(const elf::File& file, const std::stop_token& stop) {
  try {
    // It would take the place of a whole copy with the same build ID.
    if (const auto cut = elf::find_cut(file))
      return net::Outcome{net::Outcome::Kind::refused, cut->what()};
    const elf::FilePtr debug_file =
        elf::has_dwarf(file) ? nullptr : debug_files_.find_debug_file(file);
    return destination_(file, debug_file.get(), stop);
  } catch (const std::exception& error) {
    return net::Outcome{net::Outcome::Kind::failed, error.what()};
  }
}

void Shipper::run(const std::stop_token& stop) {
  net::Backoff backoff;
  int tries = 0;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); }) &&
         !stop.stop_requested()) {
    Item item = waiting_.front();
    if (monotonic_ns() < item.not_before) {
      changed_.wait_for(lock, stop, net::time_until(item.not_before),
                        [&] { return waiting_.front().file != item.file; });
      continue;
    }
    lock.unlock();
    const std::optional<net::Outcome> result = ship(*item.file, stop);
    lock.lock();
    if (!result) {
      waiting_.pop_front();
      item.not_before = monotonic_ns() + item.postponements.next();
      insert(std::move(item));
      continue;
    }
    const net::Outcome& outcome = *result;
    const bool may_pass = outcome.kind == net::Outcome::Kind::failed;
    if (may_pass && ++tries < kMostTries) {
      const std::chrono::nanoseconds wait(
          backoff.next(std::min(outcome.delay_ns, net::Backoff::kLongest)));
      changed_.wait_for(lock, stop, wait, [] { return false; });
      continue;
    }
    if (!outcome.is_accepted()) {
      log_.warn("{}: no symbols for {}: {}", stats_.destination, item.file->path(),
                outcome.message);
    }
    // The others would fail as well.
    const size_t count = may_pass ? waiting_.size() : 1;
    (outcome.is_accepted() ? stats_.shipped : stats_.failed) += count;
    for (size_t i = 0; i < count; ++i, waiting_.pop_front()) {
      if (may_pass) offered_at_.erase(waiting_.front().file->build_id());
    }
    tries = 0;
    backoff.reset();
    changed_.notify_all();
  }
}

}  // namespace unspool::push
