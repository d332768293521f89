#pragma once

#include <vector>

#include "capture/counter.h"
#include "capture/perf_event.h"
#include "capture/trigger.h"

namespace unspool::capture {

// Samples on perf events, with one on each CPU and the target picked out in BPF. Events on the
// target's own threads would start each new process on a fresh period, and so never see those that
// live for less than one.
class CounterTrigger final : public Trigger {
 public:
  explicit CounterTrigger(std::vector<Counter> counters) : counters_(std::move(counters)) {}

  abi::trigger_id id() const override { return abi::TRIGGER_COUNTER; }
  TriggerNeeds configure(BpfObject& bpf, Workspace& workspace) override;
  void attach() override;
  void detach() override { events_.clear(); }
  void on_stack(const Stack& stack, const Occurrence& occurrence) override;

 private:
  std::vector<Counter> counters_;
  BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::vector<std::vector<PerfEvents>> events_;
};

}  // namespace unspool::capture
