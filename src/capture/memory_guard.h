#pragma once

#include "triggers/workspace.h"
#include "unspool/memory.h"

namespace unspool::capture {

// Watches the memory of a session with a budget, on the collection thread. When memory runs short,
// call-frame information goes first. As a last resort, stacks that come faster than they can be
// aged or taken are cut or counted as lost, with a warning.
class MemoryGuard {
 public:
  // Gives the parts of `workspace` their shares.
  MemoryGuard(MemoryLimits limits, triggers::Workspace& workspace);

  // Is called before each batch of records.
  void check(uint64_t now);
  bool is_recording_full() const { return workspace_.recorder.bytes() > limits_.recording_bytes; }

 private:
  void check_frame_info();
  void check_stacks();
  void check_recording();

  MemoryLimits limits_;
  triggers::Workspace& workspace_;
  uint64_t next_check_ = 0;
};

}  // namespace unspool::capture
