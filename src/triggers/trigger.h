#pragma once

#include <functional>

#include "bpf/abi.h"
#include "kernel/bpf_object.h"
#include "triggers/workspace.h"

namespace unspool::triggers {

// What a trigger's programs need of the shared ones.
struct TriggerNeeds {
  bool named_stacks = false;  // They call define_stack or add_to_tally.
  bool preemptible = false;   // They are uprobe programs, so many may be under way on one CPU.
  // They fire so often that walks had better not be handed off while a table is compiled.
  bool tables_in_advance = false;
};

// A reason to take stacks: some BPF programs, and what user space makes of their records. After
// attach() and until detach(), it is called on the collection thread, in order of time; on_take()
// is called on another, but while that one is held off.
class Trigger {
 public:
  virtual ~Trigger() = default;

  virtual abi::trigger_id id() const = 0;

  // Before loading: enables its programs, and sizes its maps. `workspace` outlives the trigger's
  // use.
  virtual TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) = 0;
  // Before a launched command is released.
  virtual void attach() = 0;
  virtual void detach() = 0;

  // From sample_stack and add_to_tally.
  virtual void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) = 0;
  // A record of kind RECORD_TRIGGER or later. `record` includes its header.
  virtual void on_record(const abi::record_header& /*header*/, ByteSpan /*record*/) {}
  // How many of those were samples that its programs counted as taken. The rest were lost.
  virtual uint64_t samples_in_own_records() const { return 0; }
  virtual void on_process(process::ProcessChange /*change*/, const process::Process& /*process*/) {}
  // These CPUs of the target have come online, or come back, and have no perf events.
  virtual void add_cpus(const std::vector<uint32_t>& /*cpus*/) {}
  // After each batch of records, and so at least ten times a second.
  virtual void on_batch_end(uint64_t /*now*/) {}
  // With Options::forgets_stacks, every few seconds: must look up each key that its maps hold, so
  // that the dictionary keeps those stacks.
  virtual void use_held_stacks() {}
  // A recording is about to be taken: the time to add what is still under way.
  virtual void on_take(uint64_t /*now*/) {}
  // After detach() and the last record.
  virtual void finish(uint64_t /*now*/) {}
};

}  // namespace unspool::triggers
