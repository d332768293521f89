#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "bpf/abi.h"
#include "stacks/assembly.h"

namespace unspool::stacks {

// Turns the BPF programs' records, which bpf/abi.h lays out, into stacks and samples. It needs no
// kernel. Only the thread that handles records calls it, in order of time.
class RecordReader {
 public:
  // Is told of what the records amount to.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_sample(abi::trigger_id trigger, const Stack& stack,
                           const Occurrence& occurrence) = 0;
    // A stack has arrived, either as a sample or to define a key.
    virtual void on_walk(const abi::stack_record& /*record*/, const Stack& /*stack*/) {}
    // The kernel was still walking a stack that it sent earlier, in an epoch that ended at `time`.
    virtual void on_tally(const Stack& /*stack*/, uint64_t /*time*/) {}
    // The kernel has dropped the process's view, because some of its code was unmapped.
    virtual void on_view_dropped(Pid /*pid*/) {}
    // A record of kind RECORD_TRIGGER or later has arrived.
    virtual void on_trigger_record(const abi::record_header& /*header*/, ByteSpan /*record*/) {}
  };

  RecordReader(Assembly& assembly, Listener& listener) : assembly_(assembly), listener_(listener) {}

  // `record` is aligned for any of the ABI's types.
  void handle(ByteSpan record);
  // Takes a tally that was read from the kernel's map, whose epoch ended at `time`. Returns false,
  // and does nothing, if a key that it refers to has yet to be defined.
  bool handle_tally(const abi::tally_key& key, const abi::tally& tally, uint64_t time);

 private:
  // What has arrived of one walk ahead of its stack_record.
  struct Pending {
    uint64_t time = 0;
    std::optional<StackCopy> copy;
    std::optional<runtimes::Findings> findings;
  };

  process::Process& process_of(const abi::record_header& header);
  Pending& pending_for(const abi::record_header& header);
  void handle_stack(ByteSpan bytes);
  void handle_context(ByteSpan bytes);
  bool deliver_tally(const abi::tally_key& key, const abi::tally& tally, uint64_t time,
                     bool can_wait);

  Assembly& assembly_;
  Listener& listener_;
  absl::flat_hash_map<uint32_t, Pending> pending_;  // By slot.
};

}  // namespace unspool::stacks
