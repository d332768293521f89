#pragma once

#include <optional>

#include "stacks/stack_builder.h"

namespace unspool::stacks {

// Returns null if no code is at `address`, and also if other code may have been there at `time`.
const process::Mapping* mapping_at(const process::AddressSpace& space, RuntimeAddress address,
                                   uint64_t time);

// `raw` must have been handed off.
runtimes::WalkedThread walked_thread(const RawStack& raw);

// Shows the user-space walk a process as it was at one sample, from the copy of its stack. It
// serves one walk, on the thread that handles records.
class CopiedMachine final : public unwind::Machine {
 public:
  struct Sources {
    const process::System& system;
    FrameInfoCache& frame_info;
    runtimes::Instances& runtimes;
    runtimes::HostWalk& host_walk;
  };

  // `raw` must have been handed off. The walk adds its frames' ends and notes to `findings`.
  CopiedMachine(const RawStack& raw, const process::Process& process, Sources sources,
                runtimes::Findings& findings);

  // Whether the last word that could not be read was in a page that was not in memory.
  bool stopped_at_gap() const { return copy_.is_in_gap(last_missed_); }

  std::optional<uint64_t> read_word(uint64_t address) override;
  unwind::MappedCode code_at(RuntimeAddress address) override;
  uint64_t original_return_address(uint64_t found) override;
  abi::go_stacks go_stacks() override { return copy_.go; }
  const unwind::FrameRules* runtime_rules_at(RuntimeAddress address) override;
  std::optional<unwind::Ending> step_by_runtime(size_t frame,
                                                unwind::Registers& registers) override;
  void on_frame_end(size_t frame, uint64_t address) override;

 private:
  runtimes::Resident* claimant_of(RuntimeAddress address) const;

  const RawStack& raw_;
  const StackCopy& copy_;
  const process::Process& process_;
  Sources sources_;
  runtimes::Findings& findings_;
  std::optional<unwind::FrameRules> rules_;
  uint32_t next_hijacked_;
  uint64_t last_missed_ = 0;
};

}  // namespace unspool::stacks
