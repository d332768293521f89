#pragma once

#include <array>
#include <vector>

#include "perf/counter.h"
#include "perf/perf_event.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Returns the periods of two timers that together tick once in `period`. A single timer would
// always catch a loop of its own period at the same point. The two timers share the ticks in the
// golden ratio, which spreads the ticks most evenly over such a loop. `seed` varies the ratio a
// little from run to run.
std::array<uint64_t, 2> split_period(uint64_t period, uint64_t seed);

// Samples on perf events. It opens them on each CPU and picks out the target in BPF, because events
// on the target's own threads would start each new process on a fresh period, and so never see a
// process that lives for less than one period.
//
// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
class CounterTrigger final : public Trigger {
 public:
  explicit CounterTrigger(std::vector<perf::Counter> counters) : counters_(std::move(counters)) {}

  abi::trigger_id id() const override { return abi::TRIGGER_COUNTER; }
  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override;
  void attach() override { add_cpus(workspace_->target.cpus()); }
  void add_cpus(const std::vector<uint32_t>& cpus) override;
  void detach() override { events_.clear(); }
  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override;

 private:
  void open(size_t index, const perf_event_attr& attr, const std::vector<uint32_t>& cpus);

  std::vector<perf::Counter> counters_;
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::array<uint64_t, 2> timer_periods_{};
  std::vector<perf::PerfEvents> events_;
};

}  // namespace unspool::triggers
