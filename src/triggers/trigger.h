#pragma once

#include <functional>

#include "bpf/abi.h"
#include "kernel/bpf_object.h"
#include "triggers/workspace.h"

namespace unspool::triggers {

// What a trigger's BPF programs need from the programs and maps that all triggers share.
struct TriggerNeeds {
  bool named_stacks = false;  // The programs call define_stack or add_to_tally.
  // The programs can be preempted, as those of uprobes can, so many may be under way on one CPU.
  bool preemptible = false;
  // The programs fire so often that handing off every walk while a table is compiled would cost too
  // much, so the target's tables are loaded before they are attached.
  bool tables_in_advance = false;
  std::vector<std::string> libraries;  // Files that a launched command will load for the trigger.
};

// A reason to take stacks: some BPF programs, and the user-space code that handles their records.
//
// The caller's thread constructs, configures and attaches a trigger. From then on the collection
// thread calls it, holding the collector's lock, and gives it records in order of time. The one
// exception is on_take(), which the caller's thread calls with that same lock held. A worker may
// destroy the trigger after the last recording has been taken.
class Trigger {
 public:
  virtual ~Trigger() = default;

  virtual abi::trigger_id id() const = 0;

  // May change the environment of a command that is about to be launched.
  virtual void prepare(Launch& /*launch*/) {}
  // Enables the trigger's programs and sizes its maps, before the BPF object is loaded. `workspace`
  // stays valid for as long as the trigger is called.
  virtual TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) = 0;
  // Attaches the programs. A launched command is released only after this call.
  virtual void attach() = 0;
  virtual void detach() = 0;

  // Receives a stack that the trigger's programs passed to sample_stack or add_to_tally.
  virtual void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) = 0;
  // Receives a record of kind RECORD_TRIGGER or later. `record` includes its header.
  virtual void on_record(const abi::record_header& /*header*/, ByteSpan /*record*/) {}
  // Returns how many samples have arrived through on_record(). The back end counts as lost every
  // sample that the programs took and that arrived neither there nor through on_stack().
  virtual uint64_t samples_in_own_records() const { return 0; }
  virtual void on_process(process::ProcessChange /*change*/, const process::Process& /*process*/) {}
  // Called when some of the target's CPUs have come online, or come back. They have no working perf
  // events until the trigger opens new ones.
  virtual void add_cpus(const std::vector<uint32_t>& /*cpus*/) {}
  // Called after each batch of records. That is at least ten times a second, unless the only event
  // is a slow clock.
  virtual void on_batch_end(uint64_t /*now*/) {}
  // Returns the time by which on_batch_end() is wanted again, if that is sooner than usual.
  virtual uint64_t next_batch_due() const { return UINT64_MAX; }
  // Called every few seconds if the stack dictionary is being aged. The trigger must tell the stack
  // dictionary of each stack key that its maps still hold, or the dictionary forgets those stacks.
  virtual void use_held_stacks() {}
  // Called just before a recording is taken, so that the trigger can add what is still under way.
  virtual void on_take(uint64_t /*now*/) {}
  // Called after detach(), once the last record has been handled.
  virtual void finish(uint64_t /*now*/) {}
};

}  // namespace unspool::triggers
