#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <optional>

#include "runtimes/locks.h"
#include "triggers/waits/locks/file_symbols.h"
#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

// Tells the waits for locks from other waits on futexes, such as an idle pool's on its condition
// variable, and names the locks. Only the thread that handles records calls it.
class LockFinder {
 public:
  explicit LockFinder(Workspace& workspace)
      : workspace_(workspace), debug_files_(workspace.options.debug_folders, workspace.log) {}

  // `stack` is the waiter's. Returns nothing if the wait has to do with no lock.
  std::optional<runtimes::AwaitedLock> lock_of(const abi::lock_record& wait,
                                               const stacks::Stack& stack,
                                               absl::FunctionRef<bool()> is_still_waiting);

 private:
  std::optional<LockStyle> style_of(uint64_t stack_key, const stacks::Stack& stack);
  const LockSymbols& symbols_of(const process::MappedFile& file);
  std::string name_in_process(Pid pid, RuntimeAddress address);
  std::string name_in_kernel(const abi::lock& lock);
  runtimes::CodePtr marker_for(const std::string& name);

  Workspace& workspace_;
  elf::DebugFiles debug_files_;
  // Each of these caches starts afresh when it is full.
  absl::node_hash_map<process::FileIdentity, LockSymbols> symbols_;
  absl::flat_hash_map<uint64_t, std::optional<LockStyle>> styles_;  // By the key of a stack.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, runtimes::CodePtr> by_stack_and_address_;
  absl::flat_hash_map<std::string, runtimes::CodePtr> markers_;
  std::optional<absl::flat_hash_map<uint64_t, std::string>> kernel_variables_;
};

}  // namespace unspool::triggers
