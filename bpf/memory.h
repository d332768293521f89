// The trigger for the malloc family. One uprobe program handles the probes of a process that
// samples for itself, and the breakpoints on the entries and exits of any other's allocator. It
// runs in the thread that called the allocator, and can be preempted.
#pragma once

#include "breakpoint_budget.h"
#include "cookies.h"
#include "memory_room.h"
#include "sampler_probes.h"
#include "stacks.h"

volatile struct memory_switches memory_switches SEC(".data.memory") = {};

// A thread's latest call into the allocator from outside it.
struct allocator_call {
  u64 pc;
  u64 sp;
  u64 return_address;
  u64 default_heap;  // The thread's default heap, which is kept from call to call.
  u32 cookie;
  u8 is_under_way;
  u8 has_left;  // It has gone on in code whose returns may not be probed.
  u16 origin;   // A block_origin.
  u64 first_argument;
  u64 old_size;  // Of a mapping that is being resized.
  u64 size;
  u64 weight;  // Zero unless the new block is sampled, and has yet to be reported.
  u64 stack;
  u64 heap;  // Zero unless the block's heap can be destroyed as a whole.
};

// A call for a block may make one for a mapping at any depth, so each channel has its own.
struct thread_calls {
  struct allocator_call latest[CHANNEL_COUNT];
  u64 channel;  // That of the hit that is being handled.
};

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __type(key, u64);  // The thread.
  __type(value, struct thread_calls);
} allocator_calls SEC(".maps");

// This is a global, because the BPF stack has no room for it as well as a walk.
const struct thread_calls kNoCalls SEC(".rodata.no_call") = {};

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

INLINE struct thread_calls* own_calls(void) {
  const u64 thread = bpf_get_current_pid_tgid();
  return bpf_map_lookup_elem(&allocator_calls, &thread);
}

VERIFIED_ONCE int turn_to_channel(u32 channel) {
  struct thread_calls* calls = own_calls();
  if (!calls) {
    const u64 thread = bpf_get_current_pid_tgid();
    bpf_map_update_elem(&allocator_calls, &thread, &kNoCalls, BPF_ANY);
    calls = own_calls();
  }
  if (calls) calls->channel = channel;
  return 0;
}

INLINE struct allocator_call* latest_call(void) {
  struct thread_calls* calls = own_calls();
  if (!calls) return 0;
  return calls->channel == CHANNEL_BLOCKS ? &calls->latest[0] : &calls->latest[1];
}

// Returns the thread's latest call, if that call has not ended and its frame is at `sp`.
INLINE struct allocator_call* call_under_way_at(u64 sp) {
  struct allocator_call* call = latest_call();
  return call && call->is_under_way && call->sp == sp ? call : 0;
}

// `address` is zero if it is not known, and the block then can't be followed.
INLINE void report_allocation(struct allocator_call* call, u64 address) {
  if (call->weight == 0) return;
  const u32 change = call->cookie & IS_FOR_MAPPINGS ? RANGE_MAPPED : BLOCK_ALLOCATED;
  send_change(CHANGE(change, call->origin), address, call->size, call->weight, call->stack);
  if (call->heap != 0) send_change(CHANGE(BLOCK_IN_HEAP, call->origin), address, call->heap, 0, 0);
  call->weight = 0;
}

// Ends the thread's call if it is the one whose frame is at `sp`. Only now is it known whether
// anything was allocated.
VERIFIED_ONCE int end_call(u64 sp, u64 result, u32 origin) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  call->is_under_way = false;
  if (origin == FROM_SHUT_BREAKPOINT) call->weight = 0;
  const u32 cookie = call->cookie;
  u64 address = result;
  if (cookie & BLOCK_IS_AT_ARG0) {
    address = (u32)result == 0 ? user_word(call->first_argument) : 0;
  } else if (cookie & STAYS_IN_PLACE) {
    address = result >= call->size ? call->first_argument : 0;
  } else if (cookie & IS_FOR_MAPPINGS) {
    if (result == -1) return 0;
    if (cookie & FREES_ARG0) {
      return send_change(CHANGE(RANGE_REMAPPED, origin), result, call->size, call->first_argument,
                         call->old_size);
    }
  }
  if (address != 0) {
    report_allocation(call, address);
  } else if ((cookie & FREES_ARG0) && call->size != 0 && !(cookie & FREES_EVEN_ON_FAILURE)) {
    const u64 old =
        cookie & BLOCK_IS_AT_ARG0 ? user_word(call->first_argument) : call->first_argument;
    send_change(CHANGE(BLOCK_KEPT, origin), old, 0, 0, 0);
  }
  return 0;
}

// Counts a call that is leaving for code whose returns are not probed, on the assumption that it
// will succeed. The call stays under way, since that code may be another allocator. A block that is
// to be followed waits for that allocator's return, because its address is needed.
VERIFIED_ONCE int count_unfinished_call(u64 sp) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  if (!memory_settings.follows_frees) report_allocation(call, 0);
  call->has_left = true;
  return 0;
}

// Ends a call at its entry, by predicting whether it will succeed. A probe on a return costs
// several times what one on an entry does. The C library's malloc fails only if the kernel refuses
// it memory, so its returns go unprobed until some process comes close to a refusal.
VERIFIED_ONCE int foresee_end(u64 sp) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  call->is_under_way = false;
  if (call->weight == 0) return 0;
  enum { MARGIN = 256 << 20 };  // More than a new arena takes.
  const u64 room = room_for_memory(memory_settings.page_shift);
  if (call->size > room / 2 || room < MARGIN) memory_counters.is_memory_short = true;
  if (call->size <= room && call->size <= memory_settings.most_bytes) report_allocation(call, 0);
  return 0;
}

// Go's blocks are never freed by a call, so their addresses are of no use.
VERIFIED_ONCE int end_go_call(u64 sp) {
  struct allocator_call* call = call_under_way_at(sp);
  if (!call) return 0;
  call->is_under_way = false;
  report_allocation(call, 0);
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
VERIFIED_ONCE int begin_call(u64 pc, u64 sp, u64 return_address, u32 cookie, u32 origin) {
  struct allocator_call* call = latest_call();
  if (!call || is_within(call, pc, sp, return_address)) return false;
  // No return was seen of the previous call, so its block is counted without being followed.
  if (call->is_under_way && call->has_left) report_allocation(call, 0);
  call->pc = pc;
  call->sp = sp;
  call->return_address = return_address;
  call->cookie = cookie;
  call->is_under_way = (cookie & ALLOCATES) != 0;
  call->has_left = false;
  call->origin = origin;
  call->weight = 0;
  call->heap = call->default_heap;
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
VERIFIED_ONCE int read_request(u64 heap, u64 first, u64 second, u64 third, u64 fourth) {
  struct allocator_call* call = latest_call();
  if (!call) return false;
  const u32 cookie = call->cookie;
  if (cookie & SETS_DEFAULT_HEAP) {
    call->default_heap = heap;
    return false;
  }
  if (cookie & TAKES_HEAP) call->heap = heap;
  call->first_argument = first;
  call->size = times(times(cookie & SIZE_IS_ARG0 ? first : 1, cookie & SIZE_IS_ARG1 ? second : 1),
                     cookie & SIZE_IS_ARG2 ? third : 1);
  if (cookie & COPIES_ARG0) call->size = string_size(first, cookie & SIZE_IS_ARG1 ? second : -1);
  if ((cookie & IS_FOR_MAPPINGS) && (cookie & FREES_ARG0)) {
    call->old_size = second;
    return false;
  }
  if (cookie & IS_FOR_MAPPINGS) {
    enum { MAP_FIXED = 0x10 };
    if (fourth & MAP_FIXED) send_change(CHANGE(RANGE_UNMAPPED, call->origin), first, second, 0, 0);
    if (!maps_memory(third, fourth)) return false;
  }
  // The old block is freed now, since another thread may be given its address before this call
  // ends.
  if (cookie & FREES_ARG0) {
    const u64 old = cookie & BLOCK_IS_AT_ARG0 ? user_word(first) : first;
    send_change(CHANGE(BLOCK_FREED, call->origin), old, 0, 0, 0);
  }
  struct thread_ids ids;
  if (call->origin == FROM_SHUT_BREAKPOINT) call->is_under_way = false;
  if (call->is_under_way && is_target(&ids)) call->weight = sampled_bytes(call->size);
  return call->weight != 0;
}

VERIFIED_ONCE int note_stack(u64 stack) {
  struct allocator_call* call = latest_call();
  if (call) call->stack = stack;
  return 0;
}

// Returns whether the call is to be sampled.
INLINE bool enter_allocator(struct pt_regs* registers, u32 cookie, u32 origin) {
  if (!begin_call(PROGRAM_COUNTER(registers), registers->sp, RETURN_ADDRESS(registers), cookie,
                  origin)) {
    return false;
  }
  // Go passes its first argument where C returns its result.
  if (cookie & IS_GO_MALLOC) return read_request(0, RESULT(registers), 0, 0, 0);
  const u64 given[] = ARGUMENTS(registers);
  return cookie & TAKES_HEAP ? read_request(given[0], given[1], given[2], given[3], 0)
                             : read_request(0, given[0], given[1], given[2], given[3]);
}

// Does all of a breakpoint's work that comes before the walk. Returns whether one is needed.
INLINE bool begin_breakpoint_hit(struct pt_regs* registers, u32 cookie, u32 origin) {
  if (cookie & (ALLOCATES | SETS_DEFAULT_HEAP)) return enter_allocator(registers, cookie, origin);
  if (cookie & (FREES_ARG0 | DESTROYS_HEAP)) {
    const u64 given[] = ARGUMENTS(registers);
    const u32 change = cookie & DESTROYS_HEAP     ? HEAP_DESTROYED
                       : cookie & IS_FOR_MAPPINGS ? RANGE_UNMAPPED
                                                  : BLOCK_FREED;
    send_change(CHANGE(change, origin), given[0], given[1], 0, 0);
  }
  return false;
}

// Ends the call if this hit is the last that will be seen of it.
INLINE void end_breakpoint_hit(struct pt_regs* registers, u32 cookie, u32 origin) {
  if ((cookie & FAILS_ONLY_FOR_THE_KERNEL) && !memory_switches.probes_every_return) {
    foresee_end(registers->sp);
  }
  if (cookie & IS_GO_MALLOC) end_go_call(registers->sp);
  if (cookie & IS_RETURN) end_call(registers->sp, RESULT(registers), origin);
  if (cookie & CALLEE_RETURNS_ARG0) end_call(registers->sp, FIRST_ARGUMENT(registers), origin);
  if (cookie & (MAY_END_UNSEEN | IS_TAIL_CALL)) count_unfinished_call(registers->sp);
}

SEC("uprobe")
int on_allocator(struct pt_regs* context) {
  const int cookie = uprobe_cookie(context);
  struct thread_ids ids;
  if (cookie < 0 || !memory_switches.is_watched || !is_target_process(&ids)) return 0;
  if (cookie & IS_SAMPLER_PROBE) {
    const struct sampler_probe* probe = begin_sampler_hit(context, cookie - IS_SAMPLER_PROBE);
    if (!probe) return 0;
    end_sampler_hit(context, probe, define_stack(context, ids, TRIGGER_MEMORY, USER_STACK_ONLY));
    return 0;
  }
  const u32 channel = cookie & IS_FOR_MAPPINGS ? CHANNEL_MAPPINGS : CHANNEL_BLOCKS;
  if (cookie != FREES_ARG0) turn_to_channel(channel);
  const u32 origin = charge_hit(ids.pid, channel, PROGRAM_COUNTER(context),
                                cookie & IS_RETURN ? RETURN_ADDRESS(context) : 0);
  if (begin_breakpoint_hit(context, cookie, origin)) {
    note_stack(define_stack(context, ids, TRIGGER_MEMORY, USER_STACK_ONLY));
  }
  end_breakpoint_hit(context, cookie, origin);
  return 0;
}
