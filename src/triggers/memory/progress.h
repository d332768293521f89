#pragma once

#include <cstdint>

#include "bpf/memory_abi.h"

namespace unspool::triggers {

// What went unseen while breakpoints were out, as a multiple of what they saw while metered.
struct Unseen {
  double factor = 0;
  double relative_variance = 0;  // Of the chance error, which averages out over many rests.
  double relative_doubt = 0;     // The most that the factor is thought to be off by in every rest.
};

// Estimates how much of its own work a process gets done while it has breakpoints, from the ticks
// of a timer that found it outside any trap.
//
// Those ticks overstate the work. A trap leaves the pipeline empty and the caches and predictors
// cold, so the code after it runs slowly for a moment. That moment can't be measured apart, so it
// is taken to be a fixed part of the trap's own cost, and may be anything up to twice that.
//
// Only the thread that handles records calls it.
class Progress {
 public:
  // Takes in the counts of one metered time. `tick_period` is the timer's.
  void add(const abi::breakpoint_budget& counts, uint64_t tick_period);

  bool is_known() const { return own_ns_ != 0; }
  uint64_t hit_cost() const { return hit_cost_; }
  // Whether the process does so little between hits that its totals may be far off, by more than
  // the doubt says.
  bool is_drowned_out() const;
  // For a rest after the latest metered time, in which the process used `cpu_ns` of CPU time.
  Unseen unseen_in(uint64_t cpu_ns) const;

 private:
  void pool(double hits, double own_ticks);
  double rate() const;
  double coldness() const;

  uint64_t hit_cost_ = 4000;  // In nanoseconds. This is usual, and holds until it is measured.
  // These are of the latest metered time.
  double hits_ = 0;
  double own_ticks_ = 0;
  double own_ns_ = 0;
  double relative_variance_ = 0;
  // These sum the last ten metered times or so, unless the process has changed since.
  double pooled_hits_ = 0;
  double pooled_own_ticks_ = 0;
};

}  // namespace unspool::triggers
