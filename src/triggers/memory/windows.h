#pragma once

#include <map>
#include <optional>
#include <random>

#include "base/time_share.h"
#include "triggers/memory/allocator_probes.h"
#include "triggers/memory/progress.h"

namespace unspool::triggers {

// One channel of one process's breakpoints.
using ChannelId = std::pair<Pid, abi::breakpoint_channel>;

// Takes breakpoints out of a process that has spent its budget (bpf/breakpoint_budget.h), and puts
// them back when it has rested. A process works far more slowly while it has them, so time is no
// measure of what was missed. Instead a timer meters how much of its own work it does at the start
// of each stay, and that is compared with the CPU time that it uses during the rest.
//
// A stay at the onset of a busy spell is no fair sample of it: a server may be accepting its
// clients then. So if the process is still busy after that rest, the next stay stands for the rest.
//
// The caller's thread constructs it; the collection thread then calls it under the collector's
// lock.
class Windows {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_shut(ChannelId channel) = 0;
    // The latest metered time is now accounted for, and the next metered hits belong to another.
    virtual void on_rested(ChannelId channel, const Unseen& unseen) = 0;
    // As on_rested, but the metered time was an onset, whose account stays open until the next
    // call.
    virtual void on_onset_rested(ChannelId channel) = 0;
    virtual void on_onset_settled(ChannelId channel, const Unseen& unseen) = 0;
  };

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
  struct OnsetRest {
    uint64_t cpu_ns = 0;
    Unseen unseen;  // As the onset itself would have it.
  };

  struct Window {
    std::vector<UniqueFd> timers;  // Empty unless the process is being metered.
    uint64_t metered_at = 0;       // When that began.
    Progress progress;
    uint64_t opens_at = 0;  // Zero unless the breakpoints are out.
    uint64_t cpu_when_shut = 0;
    uint64_t cpu_latest = 0;
    bool has_rested = false;
    bool is_onset = true;  // The process's own hits, and not the clock, chose when this stay was.
    std::optional<OnsetRest> unsettled;
    uint64_t cpu_inherited = 0;  // Of an onset's rest, which this stay stands for too.
  };

  abi::breakpoint_budget budget_of(ChannelId channel) const;
  void set_budget(ChannelId channel, const abi::breakpoint_budget& budget) const;
  void begin_metering(ChannelId channel, Window& window, uint64_t most_debt);
  void end_metering(ChannelId channel, Window& window) const;
  void reopen(ChannelId channel, Window& window);
  void end_rest(ChannelId channel, Window& window);
  void settle_onset(ChannelId channel, Window& window, bool is_still_busy);

  kernel::BpfObject& bpf_;
  AllocatorProbes& probes_;
  Listener& listener_;
  Log& log_;
  uint64_t tick_period_;
  std::map<ChannelId, Window> windows_;
  // Putting breakpoints in and taking them out costs us too, however many processes are busy. It
  // costs more with each thread of the process, and each other process that maps the same files.
  TimeShare openings_{50};
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace unspool::triggers
