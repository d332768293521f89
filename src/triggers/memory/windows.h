#pragma once

#include <map>
#include <random>

#include "triggers/memory/allocator_probes.h"

namespace unspool::triggers {

// One channel of one process's breakpoints.
using ChannelId = std::pair<Pid, abi::breakpoint_channel>;

// Takes breakpoints out of a process that has spent its budget (bpf/breakpoint_budget.h), and puts
// them back when it has rested. A process works far more slowly while it has them, so time is no
// measure of what was missed. Instead a timer meters how much of its own work it does at the start
// of each stay, and that is compared with the CPU time that it uses during the rest.
//
// The caller's thread constructs it; the collection thread then calls it under the collector's
// lock.
class Windows {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_shut(ChannelId channel) = 0;
    // What went unseen is thought to be `factor` times what was seen while the process was metered.
    // That time is now accounted for, and the next hits that are metered belong to another.
    virtual void on_rested(ChannelId channel, double factor, double relative_variance) = 0;
  };

  // Returns what memory_settings needs for a channel.
  static uint32_t first_charge(abi::breakpoint_channel channel);

  // Enables the timer's program, so it must run before the BPF object is loaded.
  Windows(kernel::BpfObject& bpf, AllocatorProbes& probes, Listener& listener, Log& log);

  // `is_shut` is whether the kernel has stopped reporting the channel's allocations.
  void on_budget_spent(ChannelId channel, bool is_shut);
  void forget(Pid pid);
  void on_batch_end();
  uint64_t due() const;
  // Accounts for the rests that are under way.
  void finish();

 private:
  struct Window {
    uint32_t charge = 0;
    std::vector<UniqueFd> timers;  // Empty unless the process is being metered.
    uint64_t metered_at = 0;       // When that began.
    uint64_t own_ns = 0;           // The CPU time that the process had for its own work meanwhile.
    double rate = 0;               // Its hits for each nanosecond of that.
    double relative_variance = 0;
    uint64_t opens_at = 0;  // Zero unless the breakpoints are out.
    uint64_t cpu_when_shut = 0;
    uint64_t cpu_latest = 0;
  };

  abi::breakpoint_budget budget_of(ChannelId channel) const;
  void set_budget(ChannelId channel, const abi::breakpoint_budget& budget) const;
  void begin_metering(ChannelId channel, Window& window, uint64_t most_debt);
  void end_metering(ChannelId channel, Window& window) const;
  void end_rest(ChannelId channel, Window& window);

  kernel::BpfObject& bpf_;
  AllocatorProbes& probes_;
  Listener& listener_;
  Log& log_;
  uint64_t tick_period_;
  std::map<ChannelId, Window> windows_;
  uint64_t next_opening_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace unspool::triggers
