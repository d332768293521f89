#include "triggers/waits/path/wait_roles.h"

namespace unspool::triggers {

WaitRole WaitRoles::role_of(const abi::run_record& record, const stacks::Stack& stack) {
  if (record.kind == abi::WAIT_CPU) return WaitRole::dependency;
  // Inside the kernel, one thread holds up another mostly by having a lock or a page, and only
  // recent kernels say which. Such waits can't be interrupted.
  if (record.was_uninterruptible != 0) return WaitRole::lock;
  if (record.awaited.kind == abi::LOCK_MUTEX_FUTEX) return WaitRole::lock;
  const auto [entry, is_new] = known_.try_emplace(&stack);
  if (is_new) entry->second = find_role(record, stack);
  return entry->second;
}

WaitRole WaitRoles::find_role(const abi::run_record& record, const stacks::Stack& stack) {
  for (const auto& resident : workspace_.runtimes.in(stack.pid)) {
    if (resident->instance->is_watchdog(stack.frames)) return WaitRole::watch;
    const runtimes::Locks* locks = resident->instance->locks();
    if (locks != nullptr && locks->is_pause(stack.frames)) return WaitRole::lock;
  }
  if (record.awaited.kind == abi::LOCK_NONE) return WaitRole::dependency;
  const abi::lock_record wait{record.header, record.awaited, 0, record.since, record.stack};
  const auto is_still_waiting = [] { return false; };
  return lock_finder_.lock_of(wait, stack, is_still_waiting) ? WaitRole::lock
                                                             : WaitRole::dependency;
}

}  // namespace unspool::triggers
