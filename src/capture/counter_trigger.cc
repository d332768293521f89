#include "capture/counter_trigger.h"

namespace unspool::capture {
namespace {

std::string program_for(size_t counter) { return fmt::format("counter_{}", counter); }

}  // namespace

TriggerNeeds CounterTrigger::configure(BpfObject& bpf, Workspace& workspace) {
  bpf_ = &bpf;
  workspace_ = &workspace;
  TriggerNeeds needs;
  for (size_t index = 0; index < counters_.size(); ++index) {
    bpf.enable(program_for(index));
    if (!counters_[index].is_clock() && counters_[index].period != 0)
      needs.tables_in_advance = true;
  }
  return needs;
}

void CounterTrigger::attach() {
  const Scope& scope = workspace_->scope;
  for (const Counter& counter : counters_) {
    const std::string program = program_for(events_.size());
    events_.push_back(open_perf_events(counter.attributes(scope.target().include_idle), scope,
                                       PerfReach::cpus, scope.cpus(), counter.name));
    for (const PerfEvents& on_cpu : events_.back()) {
      bpf_->attach_perf_event(program, on_cpu.fds.front().get());
    }
  }
  for (const auto& events : events_) enable_perf_events(events, scope, PerfReach::cpus);
}

void CounterTrigger::on_stack(const Stack& stack, const Occurrence& occurrence) {
  record_counter_sample(counters_.at(occurrence.event), stack, occurrence, workspace_->recorder);
}

}  // namespace unspool::capture
