// Keeps the call that each thread or goroutine is in, of those that --during names. The probes'
// programs open and close the calls, and every walk asks which one it is in.
#pragma once

#include "probe_abi.h"
#include "task.h"

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __type(key, struct caller);
  __type(value, struct followed_call);
} followed_calls SEC(".maps");

// Whether an exception or a jump has left the call unseen. On x86-64 a call that is under way still
// has its return address on the stack.
INLINE bool is_abandoned(const struct followed_call* call, u64 goroutine) {
  if (!UNSPOOL_X86 || call->return_address == 0) return false;
  const u64 top = goroutine != 0 ? user_word(goroutine + GO_STACK_TOP) : 0;
  return user_word(top + call->frame) != call->return_address;
}

// Returns the id of the call that the current thread is in, or zero. `sp` is its user stack
// pointer.
VERIFIED_ONCE u64 followed_call_of(u32 pid, u32 tid, u64 goroutine, u64 sp) {
  const struct caller caller = caller_of(pid, tid, goroutine);
  const struct followed_call* call = bpf_map_lookup_elem(&followed_calls, &caller);
  if (!call || is_abandoned(call, goroutine)) return 0;
  // A goroutine's thread may be on its system stack, so its stack pointer says nothing.
  const bool has_left = goroutine == 0 && call->return_address != 0 && sp > call->frame;
  return has_left ? 0 : call->id;
}

// Of nested calls only the outermost is followed. A call that is no deeper than the one being
// followed shows that one to be over, unless that one has jumped to it.
INLINE void follow_call(const struct caller* caller, const struct followed_call* call) {
  const struct followed_call* outer = bpf_map_lookup_elem(&followed_calls, caller);
  if (outer && !is_abandoned(outer, caller->goroutine) &&
      (call->frame < outer->frame || (call->frame == outer->frame && call->site != outer->site))) {
    return;
  }
  bpf_map_update_elem(&followed_calls, caller, call, BPF_ANY);
}

// Returns false if the call that began at `started` was not being followed.
INLINE bool stop_following_call(const struct caller* caller, u64 started) {
  const struct followed_call* call = bpf_map_lookup_elem(&followed_calls, caller);
  return call && call->started == started && bpf_map_delete_elem(&followed_calls, caller) == 0;
}
