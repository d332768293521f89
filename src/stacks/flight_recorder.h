#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "stacks/recording.h"
#include "unspool/options.h"

namespace unspool::stacks {

// Something has happened that the user wants the history of.
struct Alarm {
  uint64_t time = 0;
  std::string condition;  // As given to --when; empty if the user asked for the dump directly.
  std::string reason;     // In words.
};

// Holds the latest recordings, which have no names yet, and decides when they are to be written. It
// reads no clock. The caller's thread uses it.
class FlightRecorder {
 public:
  FlightRecorder(HistoryOptions options, Log& log) : options_(std::move(options)), log_(log) {}

  // Alarms must be raised before the recording that ends after them is added.
  void raise(Alarm alarm);
  // `recording` is of the time from the last one's end until `end`.
  void add(Recording recording, uint64_t end);

  // Returns the reason for a dump, if one is due. A dump also holds a little of what came after its
  // alarm, unless the capture `has_ended`.
  std::optional<std::string> due(uint64_t now, bool has_ended) const;
  // Returns the history, oldest first, and begins a new one. So no two dumps share a sample.
  std::vector<Recording> take();

  uint64_t skipped() const { return skipped_; }
  uint64_t bytes() const { return bytes_; }

 private:
  struct Chunk {
    Recording recording;
    uint64_t end = 0;
  };

  HistoryOptions options_;
  Log& log_;
  std::deque<Chunk> chunks_;
  uint64_t bytes_ = 0;
  std::vector<Alarm> pending_;  // They will share the next dump.
  // Each condition has a limit of its own, so that slow calls can't use up a crash's dump.
  std::map<std::string, uint64_t> quiet_until_;
  uint64_t skipped_ = 0;
};

}  // namespace unspool::stacks
