#pragma once

#include <memory>
#include <vector>

#include "probes/watch_list.h"
#include "triggers/probes/summary.h"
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

// Receives what the trigger traces. It is called on the collection thread, and so must not wait.
class TraceListener {
 public:
  virtual ~TraceListener() = default;

  // The events are in the order in which they were completed.
  virtual void on_events(std::vector<RawHit> events) = 0;
  // Gives what was counted in one period of a summary.
  virtual void on_summary(Summary summary) = 0;
  // `lost` is the number of hits that found no room in the ring.
  virtual void on_finish(uint64_t lost) = 0;
};

enum class TraceDetail : uint8_t {
  whole_calls,
  entries_too,  // Entries are sent too, unless only the return tells if the call is wanted.
  every_end,    // Every entry that may be wanted, and its return even if it is then rejected.
};

// For both triggers, `listener` must outlive the trigger.
std::unique_ptr<Trigger> make_trace_trigger(std::shared_ptr<const probes::WatchList> watch_list,
                                            TraceDetail detail, TraceListener& listener);

// Makes the trigger that counts hits by key. It gives a summary every `period_ns`, unless that is
// zero, and one at the end.
std::unique_ptr<Trigger> make_summary_trigger(std::shared_ptr<const probes::WatchList> watch_list,
                                              uint64_t period_ns, TraceListener& listener);

}  // namespace unspool::triggers
