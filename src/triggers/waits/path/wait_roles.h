#pragma once

#include <absl/container/flat_hash_map.h>

#include "triggers/waits/locks/lock_finder.h"
#include "triggers/waits/path/history.h"

namespace unspool::triggers {

// Tells what part each wait plays on the critical path. Only the thread that handles records calls
// it.
class WaitRoles {
 public:
  explicit WaitRoles(Workspace& workspace) : workspace_(workspace), lock_finder_(workspace) {}

  // `stack` is the waiter's. It is known by its address, so it must outlive this.
  WaitRole role_of(const abi::run_record& record, const stacks::Stack& stack);

 private:
  WaitRole find_role(const abi::run_record& record, const stacks::Stack& stack);

  Workspace& workspace_;
  LockFinder lock_finder_;
  absl::flat_hash_map<const stacks::Stack*, WaitRole> known_;
};

}  // namespace unspool::triggers
