#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "unwind/call_frame_info.h"
#include "unwind/machine.h"
#include "unwind/table.h"

// The kernel's table search and step function, compiled for the host.
namespace unspool::unwind::testing {

abi::rule search(const Table& table, ElfAddress address);

// Steps once. The result's known registers have all been read.
abi::walk_outcome step_once(abi::rule rule, Registers& registers, Machine& machine);

class KernelWalk {
 public:
  // As the BPF program does. Returns WALK_HANDED_OFF where it would leave the rest to user space,
  // with `registers` those of the first frame that is not in `frames`.
  abi::walk_outcome walk(Registers& registers, Machine& machine,
                         std::vector<RuntimeAddress>& frames);

 private:
  std::map<const CallFrameInfo*, std::unique_ptr<Table>> tables_;
};

}  // namespace unspool::unwind::testing
