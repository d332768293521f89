#pragma once

#include "bpf/wait_abi.h"
#include "profile/markers.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Indexed by abi::wait_kind.
constexpr std::array kStatesOfWaits{profile::ThreadState::sleeping,
                                    profile::ThreadState::waiting_for_io,
                                    profile::ThreadState::waiting_for_cpu};

// One use of what the scheduler's programs report, such as `off-cpu` or `contention`. They share
// one Trigger, which calls each function here when its own of the same name is called.
class WaitUse {
 public:
  virtual ~WaitUse() = default;

  // Says what the programs are to report. `bpf` and `workspace` stay valid for as long as this is
  // called.
  virtual void configure(abi::wait_settings& settings, const kernel::BpfObject& bpf,
                         Workspace& workspace) = 0;

  // The programs have just been attached, and a launched command is about to be released.
  virtual void on_attach() {}
  // The thread was already off its CPU when the capture began. Its stack is in the dictionary.
  virtual void on_waiting_thread(const abi::waiting_thread& /*thread*/) {}
  virtual void on_stack(const stacks::Stack& /*stack*/, const stacks::Occurrence& /*occurrence*/) {}
  // Receives the records that are meant for every use, and passes over the others'.
  virtual void on_record(const abi::record_header& header, ByteSpan record) = 0;
  virtual uint64_t samples_in_own_records() const { return 0; }
  virtual void on_batch_end(uint64_t /*now*/) {}
  virtual uint64_t next_batch_due() const { return UINT64_MAX; }
  virtual void on_take(uint64_t /*now*/) {}
  virtual void finish(uint64_t now) = 0;
};

// A use that also takes the clock's samples: see perf::Counter::Use.
class ClockedWaitUse : public WaitUse {
 public:
  virtual void on_tick(const stacks::Stack& stack, const stacks::Occurrence& occurrence,
                       bool is_counted) = 0;
};

// Returns a stack that has no frames, such as that of a thread that has yet to run.
stacks::Stack empty_stack(Workspace& workspace, Pid pid, Pid tid);

}  // namespace unspool::triggers
