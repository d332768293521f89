#include "triggers/counter_trigger.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <span>

#include "bpf/ticks.h"

namespace unspool::triggers {
namespace {

std::string program_for(size_t counter) { return fmt::format("counter_{}", counter); }

abi::counter_kind kind_of(const perf::Counter& counter) {
  if (counter.is_clock()) return abi::COUNTER_CLOCK;
  return counter.is_hardware() ? abi::COUNTER_HARDWARE : abi::COUNTER_SOFTWARE;
}

}  // namespace

std::array<uint64_t, 2> split_period(uint64_t period, uint64_t seed) {
  std::mt19937_64 random(seed);
  const double share = std::uniform_real_distribution(0.999, 1.001)(random) / std::numbers::phi;
  const auto period_for = [period](double part) {
    return static_cast<uint64_t>(std::llround(static_cast<double>(period) / part));
  };
  return {period_for(share), period_for(1 - share)};
}

TriggerNeeds CounterTrigger::configure(kernel::BpfObject& bpf, Workspace& workspace) {
  bpf_ = &bpf;
  workspace_ = &workspace;
  TriggerNeeds needs;
  abi::counter_settings settings{};
  for (size_t index = 0; index < counters_.size(); ++index) {
    const perf::Counter& counter = counters_[index];
    bpf.enable(program_for(index));
    settings.kinds[index] = kind_of(counter);
    if (counter.is_clock()) {
      timer_periods_ = split_period(counter.period, std::random_device()());
      settings.clock_period = counter.period;
      settings.first_timer_period = timer_periods_[0];
    } else if (counter.period != 0) {
      needs.tables_in_advance = true;
    }
  }
  bpf.set_section(".rodata.counters", settings);
  return needs;
}

void CounterTrigger::open(size_t index, const perf_event_attr& attr,
                          const std::vector<uint32_t>& cpus) {
  for (perf::PerfEvents& on_cpu : perf::open_perf_events(
           attr, workspace_->target, perf::PerfReach::cpus, cpus, counters_[index].name)) {
    bpf_->attach_perf_event(program_for(index), on_cpu.fds.front().get());
    events_.push_back(std::move(on_cpu));
  }
}

void CounterTrigger::add_cpus(const std::vector<uint32_t>& cpus) {
  std::erase_if(events_,
                [&](const perf::PerfEvents& old) { return std::ranges::count(cpus, old.cpu); });
  const size_t kept = events_.size();
  for (size_t index = 0; index < counters_.size(); ++index) {
    perf_event_attr attr = counters_[index].attributes(workspace_->target.options().include_idle);
    if (!counters_[index].is_clock()) {
      open(index, attr, cpus);
      continue;
    }
    for (const uint64_t period : timer_periods_) {
      attr.sample_period = period;
      open(index, attr, cpus);
    }
  }
  for (const perf::PerfEvents& on_cpu : std::span(events_).subspan(kept)) on_cpu.enable();
}

void CounterTrigger::on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) {
  perf::record_counter_sample(counters_.at(occurrence.event), stack, occurrence,
                              workspace_->recorder);
}

}  // namespace unspool::triggers
