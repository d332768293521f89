#pragma once

#include <map>
#include <memory>
#include <vector>

#include "bpf/probe_abi.h"
#include "probes/watch_list.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// One hit, or one end of a call. The record's site is the position of its watch.
struct RawHit {
  abi::probe_record record{};
  std::string thread_name;  // A runtime's name for the thread, or else the kernel's.
  Bytes data;
  stacks::StackPtr stack;     // Null if it was not asked for, or was lost.
  stacks::StackPtr branches;  // As place_branches gives them.
  // At a site in folded code, where the call came from: its return address less one.
  elf::FilePtr caller;
  ElfAddress call;
};

// The durations at one site, in buckets that are at most a sixteenth wide and never span a power of
// two. Buckets with greater keys hold longer durations.
using Histogram = std::map<uint32_t, abi::tally>;

struct TraceTotals {
  uint64_t lost = 0;
  std::map<uint32_t, Histogram> histograms;  // By site.
};

// Receives what the trigger traces. It is called on the collection thread, and so must not wait.
class TraceListener {
 public:
  virtual ~TraceListener() = default;

  // The events are in the order in which they were completed.
  virtual void on_events(std::vector<RawHit> events) = 0;
  virtual void on_finish(TraceTotals totals) = 0;
};

enum class TraceDetail : uint8_t {
  histograms,  // No events are sent.
  whole_calls,
  entries_too,  // Entries are sent too, unless only the return tells if the call is wanted.
  every_end,    // Every entry that may be wanted, and its return even if it is then rejected.
};

// `listener` must outlive the trigger.
std::unique_ptr<Trigger> make_trace_trigger(std::shared_ptr<const probes::WatchList> watch_list,
                                            TraceDetail detail, TraceListener& listener);

}  // namespace unspool::triggers
