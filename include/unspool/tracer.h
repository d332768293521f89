#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "unspool/capture.h"
#include "unspool/messages.h"
#include "unspool/options.h"

namespace unspool {

// One value that a probe asked for.
struct TraceField {
  std::string name;                // As the probe spells it: "order.id".
  std::string text;                // As `trace` prints it.
  std::string json;                // As `trace --json` prints it; "null" if it could not be read.
  std::optional<int64_t> integer;  // Set if `json` is a whole number that fits.
  bool is_whole = true;            // If not, only the start of it was read.
  std::string decoded;             // Its JSON under "decoded", such as a flag's name; or empty.
};

struct TraceFrame {
  std::string function;
  std::string source;  // "file:line:column", or as much of that as is known.
};

struct TraceEvent {
  enum class Phase : uint8_t {
    whole,  // A hit, or a call from its entry to its return.
    entry,  // This and `exit` come only with TraceView::ends.
    exit,
  };

  std::string probe;  // A probe that matches only where this happened, as far as names can tell.
  Phase phase = Phase::whole;
  uint64_t time_ns = 0;  // CLOCK_MONOTONIC. For a whole call, it is when the call began.
  std::optional<uint64_t> duration_ns;  // Set if the call's return was waited for, and seen.
  Pid pid = 0;
  Pid tid = 0;
  std::string thread_name;
  std::vector<TraceField> fields;
  std::vector<TraceFrame> stack;  // Innermost first; empty unless the probe asks for `stack`.
};

enum class TraceView : uint8_t {
  events,
  ends,        // As --enter-exit.
  tree,        // As --tree.
  histograms,  // As --hist.
  counts,      // As --by, --sum or --every without --hist.
};
enum class TraceEncoding : uint8_t { text, json, perfetto };

// What the views `counts` and `histograms` add up. Fields are spelled as in a probe.
struct SummarySettings {
  static constexpr uint64_t kShortestPeriodNs = 100'000'000;

  std::vector<std::string> by;  // Each holds one field of the key, or several with commas between.
  std::string sum;
  std::string histogram;   // If empty, `histograms` shows durations.
  uint64_t period_ns = 0;  // If not zero, each period of this length gets a summary of its own.
  uint64_t most_rows = UINT64_MAX;  // The rest are added to the "other" row.
};

struct TraceSettings {
  static constexpr uint64_t kMostStringBytes = 4000;

  Options options;
  std::vector<std::string> probes;  // As given to `trace`: "PROBE { FIELD, ... } if CONDITION".
  SymbolOptions symbols;
  Messages messages;
  bool errors_only = false;     // Keep only the calls that fail.
  uint64_t string_bytes = 256;  // How much of a string to read.
  uint64_t most_events = UINT64_MAX;
  TraceView view = TraceView::events;

  // Give one of these two. It is called on a thread of the Tracer's own, so it may take its time:
  // events wait for it, up to 64 MB of them, and then are counted as lost. If it throws, tracing
  // ends, and finish() throws the same.
  std::function<void(const TraceEvent&)> on_event;  // For the views `events` and `ends`.
  std::function<void(std::string_view)> write;      // Is given what `trace` would write.

  // These two are for `write`.
  TraceEncoding encoding = TraceEncoding::text;
  bool with_heading = false;  // Text begins with the names of its columns.

  SummarySettings summary;
};

// Reports each call or hit of some probes, with its arguments, result, duration or stack. Capture
// has the functions that start and stop it. The caller's own process is never traced, since
// handling one event could then cause another.
class Tracer : public Capture {
 public:
  // Finds the probes and loads the programs, but runs and traces nothing.
  explicit Tracer(const TraceSettings& settings);

  // Stops the capture if it is still going, and waits until the last event has been passed on.
  // That includes the last summary. Then it warns of events that were lost. Call it once.
  void finish();

 private:
  class Tracing;
};

}  // namespace unspool
