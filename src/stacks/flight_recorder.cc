#include "stacks/flight_recorder.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"

namespace unspool::stacks {
namespace {

// This is long enough for the kernel's sums to have been read, and for most slow calls to end.
constexpr uint64_t kAftermath = kSecond;

}  // namespace

void FlightRecorder::raise(Alarm alarm) {
  uint64_t& quiet_until = quiet_until_[alarm.condition];
  if (alarm.time < quiet_until ||
      std::ranges::count(pending_, alarm.condition, &Alarm::condition) > 0) {
    ++skipped_;
    return;
  }
  if (!alarm.condition.empty())
    quiet_until = alarm.time + options_.gap_ns.value_or(options_.keep_ns);
  pending_.push_back(std::move(alarm));
}

void FlightRecorder::add(Recording recording, uint64_t end) {
  bytes_ += recording.bytes;
  chunks_.push_back({std::move(recording), end});
  const uint64_t latest = pending_.empty() ? end : pending_.front().time;
  while (chunks_.size() > 1) {
    const bool is_old = chunks_.front().end + options_.keep_ns <= latest;
    if (!is_old && bytes_ <= options_.most_bytes) break;
    if (!is_old) {
      log_.warn("the history is shorter than --keep, to stay within {}; raise --keep-memory",
                format_size(options_.most_bytes));
    }
    bytes_ -= chunks_.front().recording.bytes;
    chunks_.pop_front();
  }
}

std::optional<std::string> FlightRecorder::due(uint64_t now, bool has_ended) const {
  if (pending_.empty()) {
    return has_ended && options_.when.empty() ? std::optional("the recording ended") : std::nullopt;
  }
  if (!has_ended && now < pending_.front().time + kAftermath) return std::nullopt;
  return absl::StrJoin(pending_, "; ",
                       [](std::string* text, const Alarm& alarm) { *text += alarm.reason; });
}

std::vector<Recording> FlightRecorder::take() {
  std::vector<Recording> history;
  for (Chunk& chunk : std::exchange(chunks_, {})) history.push_back(std::move(chunk.recording));
  bytes_ = 0;
  pending_.clear();
  return history;
}

}  // namespace unspool::stacks
