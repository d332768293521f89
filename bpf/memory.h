// The trigger for the malloc family.
#pragma once

#include "cookies.h"
#include "memory_abi.h"
#include "stacks.h"

const volatile struct memory_settings memory_settings SEC(".rodata.memory") = {};

// Set only while all the probes are attached: a malloc must not be seen if its free might not be.
volatile u32 memory_is_watched SEC(".data.memory") = 0;

// A thread's latest call into the allocator from outside it.
struct allocator_call {
  u64 pc;
  u64 sp;
  u64 return_address;
  u64 result_at;  // If not in a register.
  u64 is_under_way;
  struct live_block block;  // Its stack is zero unless it was sampled.
};

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __type(key, u64);  // The thread.
  __type(value, struct allocator_call);
} allocator_calls SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct block_key);
  __type(value, struct live_block);
} live_blocks SEC(".maps");

#if UNSPOOL_X86
#define ARGUMENT(registers, n) \
  ((n) == 0 ? (registers)->di : (n) == 1 ? (registers)->si : (registers)->dx)
#define RESULT(registers) ((registers)->ax)
#define PC(registers) ((registers)->ip)
#define RETURN_ADDRESS(registers) user_word((registers)->sp)
#else
#define ARGUMENT(registers, n) ((registers)->regs[n])
#define RESULT(registers) ((registers)->regs[0])
#define PC(registers) ((registers)->pc)
#define RETURN_ADDRESS(registers) ((registers)->regs[ARM64_LR])
#endif

INLINE struct block_key key_of_block(u64 address) {
  return (struct block_key){address_space_id(current_task()), address};
}

// Each block is sampled with a chance in proportion to its size, and then stands for the reciprocal
// of that many. So the expected total is the true one, whatever the pattern of sizes.
INLINE u64 sampled_bytes(const struct pt_regs* registers, u32 cookie) {
  const u64 size = (cookie & SIZE_IS_ARG0 ? ARGUMENT(registers, 0) : 1) *
                   (cookie & SIZE_IS_ARG1 ? ARGUMENT(registers, 1) : 1) *
                   (cookie & SIZE_IS_ARG2 ? ARGUMENT(registers, 2) : 1);
  if (size >> 47 != 0) return 0;  // It can only fail.
  if (size >= memory_settings.interval) return size;
  return bpf_get_prandom_u32() % memory_settings.interval < size ? memory_settings.interval : 0;
}

// realloc and operator new may call malloc, or jump to it. That is still one allocation.
INLINE bool is_within(struct allocator_call* outer, const struct allocator_call* call, u32 cookie) {
  // An exception can end a call unseen, so its reach is limited to what an allocator's frames take.
  enum { DEEPEST = 2048 };
  if (call->sp < outer->sp) return outer->is_under_way && outer->sp - call->sp < DEEPEST;
  if (call->sp != outer->sp || call->return_address != outer->return_address ||
      call->pc == outer->pc) {
    return false;
  }
  if (!(cookie & RETURNS_ARE_PROBED)) outer->is_under_way = false;
  return true;
}

INLINE void enter_allocator(struct pt_regs* registers, u32 cookie, struct thread_ids ids) {
  struct allocator_call call = {.pc = PC(registers),
                                .sp = registers->sp,
                                .return_address = RETURN_ADDRESS(registers),
                                .result_at = cookie & RESULT_AT_ARG0 ? ARGUMENT(registers, 0) : 0,
                                .is_under_way = (cookie & RETURNS_ARE_PROBED) != 0};
  const u64 thread = bpf_get_current_pid_tgid();
  struct allocator_call* last = bpf_map_lookup_elem(&allocator_calls, &thread);
  if (last && is_within(last, &call, cookie)) return;

  const u64 bytes = sampled_bytes(registers, cookie);
  if (bytes != 0) {
    call.block = (struct live_block){define_stack(registers, ids, TRIGGER_MEMORY, USER_STACK_ONLY),
                                     bytes, bpf_ktime_get_ns(), ids.tid};
    if (memory_settings.counts_allocations || call.block.stack == 0) {
      add_to_tally(ids, call.block.stack, TRIGGER_MEMORY, 0, 0, bytes);
    }
  }
  if (last) {
    *last = call;
  } else {
    bpf_map_update_elem(&allocator_calls, &thread, &call, BPF_ANY);
  }
}

VERIFIED_ONCE int leave_allocator(u64 sp, u64 result) {
  const u64 thread = bpf_get_current_pid_tgid();
  struct allocator_call* call = bpf_map_lookup_elem(&allocator_calls, &thread);
  if (!call || !call->is_under_way || call->sp != sp) return 0;
  call->is_under_way = false;
  if (!memory_settings.keeps_live_blocks || call->block.stack == 0) return 0;
  if (call->result_at != 0) result = (u32)result == 0 ? user_word(call->result_at) : 0;
  const struct block_key key = key_of_block(result);
  if (result != 0 && bpf_map_update_elem(&live_blocks, &key, &call->block, BPF_ANY) != 0) {
    count_taken(TRIGGER_MEMORY);
    count_lost(TRIGGER_MEMORY);
  }
  return 0;
}

SEC("uprobe")
int on_allocator(struct pt_regs* context) {
  const int cookie = uprobe_cookie(context);
  struct thread_ids ids;
  if (cookie < 0 || !memory_is_watched || !is_target_process(&ids)) return 0;
  if (cookie & IS_RETURN) leave_allocator(context->sp, RESULT(context));
  if (memory_settings.keeps_live_blocks && (cookie & FREES_ARG0)) {
    // Few blocks were sampled, and a look takes no lock.
    const struct block_key key = key_of_block(ARGUMENT(context, 0));
    if (bpf_map_lookup_elem(&live_blocks, &key)) bpf_map_delete_elem(&live_blocks, &key);
  }
  const bool allocates = cookie & (SIZE_IS_ARG0 | SIZE_IS_ARG1 | SIZE_IS_ARG2);
  if (allocates && is_target(&ids)) enter_allocator(context, cookie, ids);
  return 0;
}
