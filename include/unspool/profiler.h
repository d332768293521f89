#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "unspool/capture.h"
#include "unspool/memory.h"
#include "unspool/messages.h"
#include "unspool/options.h"
#include "unspool/profile.h"

namespace unspool {

struct Settings {
  Options options;
  EventOptions events;
  SymbolOptions symbols;
  bool names_frames = true;  // If not, profiles keep build IDs and offsets, to be named elsewhere.
  Messages messages;
  // Without `names_frames`, still name what no server could: the kernel, and code with no build ID.
  bool names_local_frames = false;
  HistoryOptions history;
};

// The open files that a profile's objects came from. A Pusher needs them to send symbols. While
// this or a copy of it lives, they stay open.
class ObjectFiles {
 private:
  friend class Profiler;
  friend class Pusher;
  struct State;
  std::shared_ptr<const State> state_;
};

// Samples a target, and gives profiles. Capture has the functions that start and stop it.
class Profiler : public Capture {
 public:
  // Checks all that can be checked and loads the programs, but runs and samples nothing.
  explicit Profiler(const Settings& settings);

  // What has been collected since the last call. It may be called while collection goes on, which
  // the naming does not hold up. Each profile has all of `leaks` that is live at that moment.
  profile::Profile take();
  // The same, but `edit` has the profile before it is named, and may label threads and erase
  // samples. Files that only erased samples refer to are left out, and never read.
  profile::Profile take_edited(const std::function<void(profile::Profile&)>& edit);

  // For a flight recorder, call this once in each HistoryOptions::step_ns(), and after stop(). It
  // adds what has been collected to the history, and forgets what is too old. If a dump is due it
  // returns the reason, in words. take() then gives the history, which begins anew.
  std::optional<std::string> watch_history();
  // Makes a dump due shortly, however recent the last one was.
  void request_dump(std::string reason);
  // How often a condition has held too soon after the last time to have a dump of its own.
  uint64_t skipped_dumps() const;

  std::span<const profile::Event> events() const;
  // Hands over the files of the profile that was last taken.
  ObjectFiles take_files();
  // How often since the last call sampling has begun anew on CPUs that came online.
  uint64_t take_restarts();

  // Call this before start(). The caller must then watch memory_use(), take a profile when the
  // recording is full, and otherwise call make_room() now and then.
  void limit_memory(MemoryLimits limits);
  MemoryUse memory_use();
  // Gives up symbols for as long as MemoryLimits::has_room_for_symbols says that memory is short.
  void make_room();

 private:
  class Profiling;
  Profiling& profiling() const;
};

}  // namespace unspool
