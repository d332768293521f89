#pragma once

#include "runtimes/host_walk.h"
#include "runtimes/instances.h"
#include "stacks/call_filter.h"
#include "stacks/stack.h"

namespace unspool::stacks {

// Has a process's runtimes turn pieces of its memory into labels. Each function returns null for a
// context that says nothing. Only the thread that handles records calls it.
class ContextReader {
 public:
  ContextReader(const process::System& system, runtimes::Instances& runtimes, CallFilter& calls)
      : system_(system), runtimes_(runtimes), calls_(calls), host_walk_(system) {}

  // `context` is empty, or is laid out as a context_record is from `call` on.
  ContextPtr of_record(const abi::record_header& header, ByteSpan context);
  // These two read the process now, so the thread must be blocked and the task parked.
  ContextPtr of_thread(process::Pid pid, const runtimes::WalkedThread& thread,
                       const abi::registers& registers);
  ContextPtr of_task(process::Pid pid, uint64_t task, uint64_t call);

 private:
  profile::Labels read_now(process::Pid pid, const runtimes::WalkedThread& thread,
                           const abi::registers& registers, uint64_t task);
  void add_labels(const runtimes::Resident& resident, process::Pid pid, ByteSpan pieces,
                  uint64_t time, profile::Labels& labels) const;
  Bytes read_piece(const runtimes::Resident& resident, process::Pid pid, uint64_t address,
                   size_t size) const;
  ContextPtr make(profile::Labels labels, uint64_t call);

  const process::System& system_;
  runtimes::Instances& runtimes_;
  CallFilter& calls_;
  runtimes::HostWalk host_walk_;
};

}  // namespace unspool::stacks
