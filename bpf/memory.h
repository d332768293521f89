// The trigger for the malloc family. One uprobe program handles the entries and exits of all the
// allocator's functions. It runs in the thread that called the allocator, and can be preempted.
#pragma once

#include "cookies.h"
#include "live_blocks.h"
#include "memory_room.h"
#include "stacks.h"

volatile struct memory_switches memory_switches SEC(".data.memory") = {};

// A thread's latest call into the allocator from outside it.
struct allocator_call {
  u64 pc;
  u64 sp;
  u64 return_address;
  u64 default_heap;  // The thread's default heap, which is kept from call to call.
  u32 cookie;
  u16 is_under_way;
  u16 is_counted;
  u64 first_argument;
  u64 size;
  struct live_block block;  // The new block; its `bytes` are zero unless it was sampled.
  // The block that is being resized, which goes back into live_blocks if the call fails.
  u64 old_address;
  struct live_block old_block;
};

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __type(key, u64);  // The thread.
  __type(value, struct allocator_call);
} allocator_calls SEC(".maps");

// This empty call is a global, because the BPF stack has no room for it as well as a walk.
const struct allocator_call kNoCall SEC(".rodata.no_call") = {};

#if UNSPOOL_X86
#define ARGUMENTS(registers) {(registers)->di, (registers)->si, (registers)->dx, (registers)->cx}
#define FIRST_ARGUMENT(registers) ((registers)->di)
#define RESULT(registers) ((registers)->ax)
#define RETURN_ADDRESS(registers) user_word((registers)->sp)
#else
#define ARGUMENTS(registers) \
  {(registers)->regs[0], (registers)->regs[1], (registers)->regs[2], (registers)->regs[3]}
#define FIRST_ARGUMENT(registers) ((registers)->regs[0])
#define RESULT(registers) ((registers)->regs[0])
#define RETURN_ADDRESS(registers) without_signature((registers)->regs[ARM64_LR])
#endif

INLINE struct allocator_call* latest_call(void) {
  const u64 thread = bpf_get_current_pid_tgid();
  return bpf_map_lookup_elem(&allocator_calls, &thread);
}

// Returns the thread's latest call, if that call has not ended and its frame is at `sp`.
INLINE struct allocator_call* call_under_way_at(u64 sp) {
  struct allocator_call* call = latest_call();
  return call && call->is_under_way && call->sp == sp ? call : 0;
}

INLINE void count_allocation(struct allocator_call* call) {
  if (call->block.bytes == 0 || call->is_counted) return;
  call->is_counted = true;
  // Even when allocations are not being counted, add_to_tally is what counts a lost stack.
  if (memory_settings.counts_allocations || call->block.stack == 0) {
    add_to_tally(current_ids(), call->block.stack, TRIGGER_MEMORY, 0, 0, call->block.bytes, 0);
  }
}

// Ends the thread's call if it is the one whose frame is at `sp`. Only now is it known whether
// anything was allocated.
VERIFIED_ONCE int end_call(u64 sp, u64 result) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  call->is_under_way = false;
  if (call->block.bytes == 0 && call->old_address == 0) return 0;
  u64 address = result;
  if (call->cookie & BLOCK_IS_AT_ARG0) {
    address = (u32)result == 0 ? user_word(call->first_argument) : 0;
  } else if (call->cookie & STAYS_IN_PLACE) {
    address = result >= call->size ? call->first_argument : 0;
  }
  if (address != 0) {
    count_allocation(call);
    if (call->block.stack != 0) keep_block(address, &call->block);
  } else if (call->old_address != 0 && call->size != 0 && !(call->cookie & FREES_EVEN_ON_FAILURE)) {
    keep_block(call->old_address, &call->old_block);
  }
  return 0;
}

// Counts a call that is leaving for code whose returns are not probed, on the assumption that it
// will succeed. The call stays under way: if that code is another allocator, its return is still
// seen.
VERIFIED_ONCE int count_unfinished_call(u64 sp) {
  struct allocator_call* call = call_under_way_at(sp);
  if (call) count_allocation(call);
  return 0;
}

// Ends a call at its entry, by predicting whether it will succeed. A probe on a return costs
// several times what one on an entry does. The C library's malloc fails only if the kernel refuses
// it memory, so its returns go unprobed until some process comes close to a refusal.
VERIFIED_ONCE int foresee_end(u64 sp) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  call->is_under_way = false;
  if (call->block.bytes == 0) return 0;
  enum { MARGIN = 256 << 20 };  // More than a new arena takes.
  const u64 room = room_for_memory(memory_settings.page_shift);
  if (call->size > room / 2 || room < MARGIN) memory_counters.is_memory_short = true;
  if (call->size <= room && call->size <= memory_settings.most_bytes) count_allocation(call);
  return 0;
}

// Whether a call is a part of `outer`. realloc and operator new may call malloc, or jump to it, and
// that is still one allocation.
INLINE bool is_within(const struct allocator_call* outer, u64 pc, u64 sp, u64 return_address) {
  if (!outer->is_under_way) return false;
  if (sp == outer->sp) return return_address == outer->return_address && pc != outer->pc;
  // An exception can end `outer` unseen, so a call is a part of it only within the depth that an
  // allocator's own frames take.
  enum { DEEPEST = 2048 };
  return outer->sp - sp < DEEPEST &&
         (!UNSPOOL_X86 || user_word(outer->sp) == outer->return_address);
}

// Returns whether this is a new call, and not a part of the thread's latest.
VERIFIED_ONCE int begin_call(u64 pc, u64 sp, u64 return_address, u32 cookie) {
  struct allocator_call* call = latest_call();
  if (!call) {
    const u64 thread = bpf_get_current_pid_tgid();
    bpf_map_update_elem(&allocator_calls, &thread, &kNoCall, BPF_ANY);
    call = latest_call();
  }
  if (!call || is_within(call, pc, sp, return_address)) return false;
  call->pc = pc;
  call->sp = sp;
  call->return_address = return_address;
  call->cookie = cookie;
  call->is_under_way = (cookie & ALLOCATES) != 0;
  call->is_counted = false;
  call->old_address = 0;
  call->block = (struct live_block){.heap = call->default_heap};
  return true;
}

enum { STRING_PART = 256, PARTS_PER_CALL = 64 };

// Returns the length of a string, or STRING_PART * PARTS_PER_CALL if that is less.
VERIFIED_ONCE u64 length_of_start(u64 string) {
  char part[STRING_PART + 1];
  for (u64 length = 0; length < STRING_PART * PARTS_PER_CALL; length += STRING_PART) {
    const long read = bpf_probe_read_user_str(part, sizeof part, (const char*)string + length);
    if (read != sizeof part) return read > 0 ? length + read - 1 : length;
  }
  return STRING_PART * PARTS_PER_CALL;
}

// Returns the bytes that a copy of at most `most` characters of `string` takes, with its NUL. Only
// the first 4 MiB are measured.
VERIFIED_ONCE u64 string_size(u64 string, u64 most) {
  u64 length = 0;
  for (int i = 0; i < 256; i++) {
    const u64 more = length_of_start(string + length);
    length += more;
    if (more != STRING_PART * PARTS_PER_CALL || length >= most) break;
  }
  return (length < most ? length : most) + 1;
}

// A product that overflows must not come out as zero, which would mean a request to free.
INLINE u64 times(u64 size, u64 factor) {
  const u64 product = size * factor;
  return product == 0 && size != 0 && factor != 0 ? -1 : product;
}

// Returns the bytes that a block stands for, or zero if it is not sampled. A block's chance of
// being sampled is in proportion to its size, and a sampled block stands for its size divided by
// that chance. So the expected total is the true one, whatever the pattern of sizes.
INLINE u64 sampled_bytes(u64 size) {
  if (size >= memory_settings.interval) return size;
  return bpf_get_prandom_u32() % memory_settings.interval < size ? memory_settings.interval : 0;
}

// Takes in the arguments of the call that has just begun. Returns whether it is to be sampled.
VERIFIED_ONCE int read_request(u64 heap, u64 first, u64 second, u64 third) {
  struct allocator_call* call = latest_call();
  if (!call) return false;
  const u32 cookie = call->cookie;
  if (cookie & SETS_DEFAULT_HEAP) {
    call->default_heap = heap;
    return false;
  }
  if (cookie & TAKES_HEAP) call->block.heap = heap;
  call->first_argument = first;
  call->size = times(times(cookie & SIZE_IS_ARG0 ? first : 1, cookie & SIZE_IS_ARG1 ? second : 1),
                     cookie & SIZE_IS_ARG2 ? third : 1);
  if (cookie & COPIES_ARG0) call->size = string_size(first, cookie & SIZE_IS_ARG1 ? second : -1);
  // The old block is removed now, since another thread may be given its address before this call
  // ends.
  const u64 old = cookie & BLOCK_IS_AT_ARG0 ? user_word(first) : first;
  if ((cookie & FREES_ARG0) && take_block(old, &call->old_block)) call->old_address = old;

  struct thread_ids ids;
  if (!is_target(&ids)) return false;
  call->block.bytes = sampled_bytes(call->size);
  call->block.tid = ids.tid;
  return call->block.bytes != 0;
}

VERIFIED_ONCE int note_stack(u64 stack) {
  struct allocator_call* call = latest_call();
  if (!call) return 0;
  call->block.stack = stack;
  call->block.time = bpf_ktime_get_ns();
  return 0;
}

INLINE void enter_allocator(struct pt_regs* registers, u32 cookie, struct thread_ids ids) {
  if (begin_call(PROGRAM_COUNTER(registers), registers->sp, RETURN_ADDRESS(registers), cookie)) {
    const u64 given[] = ARGUMENTS(registers);
    const bool is_sampled = cookie & TAKES_HEAP
                                ? read_request(given[0], given[1], given[2], given[3])
                                : read_request(0, given[0], given[1], given[2]);
    if (is_sampled) note_stack(define_stack(registers, ids, TRIGGER_MEMORY, USER_STACK_ONLY));
  }
  if ((cookie & FAILS_ONLY_FOR_THE_KERNEL) && !memory_switches.probes_every_return) {
    foresee_end(registers->sp);
  }
  if (cookie & MAY_END_UNSEEN) count_unfinished_call(registers->sp);
}

SEC("uprobe")
int on_allocator(struct pt_regs* context) {
  const int cookie = uprobe_cookie(context);
  struct thread_ids ids;
  if (cookie < 0 || !memory_switches.is_watched || !is_target_process(&ids)) return 0;
  if (cookie & (ALLOCATES | SETS_DEFAULT_HEAP)) {
    enter_allocator(context, cookie, ids);
  } else if (cookie & FREES_ARG0) {
    forget_block(FIRST_ARGUMENT(context));
  } else if (cookie & DESTROYS_HEAP) {
    forget_heap(FIRST_ARGUMENT(context));
  }
  if (cookie & IS_RETURN) end_call(context->sp, RESULT(context));
  if (cookie & CALLEE_RETURNS_ARG0) end_call(context->sp, FIRST_ARGUMENT(context));
  if (cookie & IS_TAIL_CALL) count_unfinished_call(context->sp);
  return 0;
}
