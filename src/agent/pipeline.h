#pragma once

#include <mutex>

#include "agent/labels/labeling.h"
#include "agent/memory_budget.h"
#include "agent/status.h"
#include "unspool/profiler.h"
#include "unspool/pusher.h"

namespace unspool::agent {

struct PipelineOptions {
  LabelOptions labels;
  PushSettings push;
};

// What happens to each interval's recording: it is labelled, selected, named and published.
class Pipeline {
 public:
  Pipeline(PipelineOptions options, MemoryBudget& budget, Log& log);

  // Gives a profiler its shares of the budget, before it starts.
  void share_memory_with(Profiler& profiler);
  // To be called often between takes. It drops symbols as other things grow, and takes a profile
  // early if the recording has filled its share.
  void keep_budget(Profiler& profiler);

  // A dump's `reason` goes into the profile's title.
  void take_from(Profiler& profiler, const std::string& reason = {});
  // For when there will be no profiler for a while.
  void rest();
  bool flush() { return pusher_.flush(); }

  // May be called from any thread.
  Status status() const;

 private:
  void count(const profile::Quality& quality, uint64_t excluded);

  MemoryBudget& budget_;
  Log& log_;
  Labeling labeling_;
  Pusher pusher_;
  mutable std::mutex mutex_;
  Status counts_;
};

}  // namespace unspool::agent
