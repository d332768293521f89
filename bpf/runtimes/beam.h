// Steps over the frames of BEAM, the virtual machine of Erlang and Elixir, on x86-64. Its compiled
// code runs on the stack of the Erlang process, where every word is a tagged term or a return
// address. To call C it switches to the thread's own stack.
#pragma once

#include "return_search.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// All but the last are addresses in the process, and sizes.
RUNTIME_DATA beam_layout {
  u64 code_start,
      code_size;    // This covers all the compiled code, and what lies between its blocks.
  u64 normal_exit;  // The return address at the bottom of every process's stack.
  u64 scheduler_start, scheduler_size;  // The generated loop that picks the next process.
  u64 dirty_start, dirty_size;          // The C function that does so on a dirty scheduler.
  u64 resume_field;                     // Where a Process says what it is to run next.
};
DEFINE_LAYOUT(beam)

// Where fields are in ErtsSchedulerData and in Process. No known release differs.
enum { BEAM_SCHEDULER_THREAD = 32, BEAM_SCHEDULER_PROCESS = 168, BEAM_PROCESS_STACK_TOP = 88 };

enum {
  BEAM_WORDS_PER_CALL = 32,
  BEAM_LARGEST_FRAME = 1024 + BEAM_WORDS_PER_CALL,  // In words.
  BEAM_NOTED_FRAMES = 16,
  // A thread's specific data is this near to its thread pointer, with glibc and with musl.
  BEAM_THREAD_WORDS = 192,
};

// Returns the scheduler that one of the words after the thread pointer points to, or zero.
VERIFIED_ONCE u64 beam_scheduler_at(walk_id id, u64 index) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return 0;
  const u64 scheduler = read_word(walk, walk->thread_pointer + 8 * index);
  // The C library's own fields point to one another, and to the thread.
  if (scheduler < 4096 || scheduler - walk->thread_pointer + 4096 < 2 * 4096) return 0;
  return read_word(walk, scheduler + BEAM_SCHEDULER_THREAD) == walk->thread_pointer ? scheduler : 0;
}

// Returns this thread's scheduler, or zero. The key of that thread-specific value has no symbol.
VERIFIED_ONCE u64 beam_find_scheduler(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk || walk->thread_pointer == 0) return 0;
  u64* memo = thread_memo(walk);
  u64 scheduler = memo ? beam_scheduler_at(id, *memo % BEAM_THREAD_WORDS) : 0;
  for (u64 index = 0; index < BEAM_THREAD_WORDS && scheduler == 0; index++) {
    scheduler = beam_scheduler_at(id, index);
    if (memo) *memo = index;
  }
  return scheduler;
}

// The process is zero if the scheduler is between two. Returns false if there is no scheduler.
INLINE bool beam_find_process(struct runtime_walk* walk, u64* process) {
  const u64 scheduler = beam_find_scheduler(id_of(walk));
  return scheduler != 0 &&
         read_target(walk, process, sizeof *process, scheduler + BEAM_SCHEDULER_PROCESS);
}

enum beam_stack_place { BEAM_STACK_UNKNOWN, BEAM_STACK_IN_RBP, BEAM_STACK_IN_PROCESS };

// While C code runs, the process's stack pointer is in rbp or in the process's structure. The
// instruction that switches back tells which. If it is from rbp, it soon follows `pc`.
VERIFIED_ONCE int beam_find_stack_place(walk_id id, u64 pc) {
  enum { FROM_RBP = 0xec8948, FROM_PROCESS = 0x658b49, SEARCHED_SIZE = 48 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk || !read_object(walk, pc, SEARCHED_SIZE + 8)) return BEAM_STACK_UNKNOWN;
  for (u8 offset = 0; offset < SEARCHED_SIZE; offset++) {
    const u64 instruction = field(walk, offset) & 0xffffff;
    if (instruction == FROM_RBP) return BEAM_STACK_IN_RBP;
    if (instruction == FROM_PROCESS) break;
  }
  return BEAM_STACK_IN_PROCESS;
}

// `depth` counts the words between `slot` and the start of its frame.
VERIFIED_ONCE int beam_is_return_address(walk_id id, u64 word, u64 slot, u64 depth) {
  enum { TAG_MASK = 3, MOST_SPILLS = 3 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  const struct beam_layout* layout = beam_layout_of(walk);
  if (word - layout->code_start >= layout->code_size) return false;
  // With +JPperf, frame pointers are on the stack too.
  if ((word & TAG_MASK) == 0) return word - slot > 8 * BEAM_LARGEST_FRAME;
  // A helper that never looks at the stack is called without padding its return address to the tag.
  return depth <= MOST_SPILLS && follows_call(walk, word);
}

enum { BEAM_UNREADABLE = 1 };

// Searches some words of the frame at `sp`. Returns the slot with a return address, zero, or
// BEAM_UNREADABLE.
VERIFIED_ONCE u64 beam_find_return_slot(walk_id id, u64 sp, u64 first_depth) {
  struct stack_reader* reader = reader_of(id);
  for (u64 i = 0; reader && i < BEAM_WORDS_PER_CALL; i++) {
    const u64 slot = sp + 8 * (first_depth + i);
    u64 word;
    if (!read_stack(reader, slot, &word)) return BEAM_UNREADABLE;
    if (beam_is_return_address(id, word, slot, first_depth + i)) return slot;
  }
  return 0;
}

// Finds the top of the process's stack for a frame that is on the thread's own. That is zero if no
// process is running. Returns false if it can't be told.
INLINE bool beam_find_process_stack(struct runtime_walk* walk, struct unwind_state* frame,
                                    struct stack_reader* reader, u64* sp) {
  const int place = beam_find_stack_place(id_of(walk), frame->registers.value[PC_REGISTER]);
  if (place == BEAM_STACK_UNKNOWN) return false;
  if (place == BEAM_STACK_IN_RBP) return read_register(frame, reader, FP_REGISTER, sp);
  // Compiled code keeps the process in r13, but the kernel's walk does not restore that register.
  u64 process = 0;
  if (!read_register(frame, reader, X86_R13, &process) && !beam_find_process(walk, &process))
    return false;
  *sp = 0;
  return process == 0 || read_target(walk, sp, sizeof *sp, process + BEAM_PROCESS_STACK_TOP);
}

INLINE enum walk_outcome beam_go_to(struct unwind_state* frame, u64 pc, u64 sp) {
  frame->registers.value[PC_REGISTER] = pc;
  frame->registers.value[SP_REGISTER] = sp;
  frame->registers.known = REGISTER_BIT(PC_REGISTER) | REGISTER_BIT(SP_REGISTER);
  frame->registers.interrupted = 0;
  frame->deferred = 0;
  return WALK_GOES_ON;
}

// The innermost frame may have words that are yet to be written, and that still hold an old return
// address. So the first frames' sizes are noted, and user space checks them against the code.
INLINE enum walk_outcome beam_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                     struct stack_reader* reader) {
  enum { MOST_BELOW_REGISTERS = 64 << 10, LARGEST_OPCODE = 0xffff };
  if (!UNSPOOL_X86 || walk->runtime.kind == 0) return WALK_HANDED_OFF;
  const struct beam_layout* layout = beam_layout_of(walk);
  const struct registers* registers = &frame->registers;
  const u64 pc = registers->value[PC_REGISTER];
  if (pc - layout->scheduler_start < layout->scheduler_size) return WALK_COMPLETE;

  u64 sp = registers->value[SP_REGISTER];
  u64 virtual_registers;  // rbx points to these, and they are on the thread's own stack.
  if (pc - layout->dirty_start < layout->dirty_size) {
    u64 process;
    if (!beam_find_process(walk, &process)) return WALK_BETWEEN_FRAMES;
    if (process == 0) return WALK_COMPLETE;
    sp = read_word(walk, process + BEAM_PROCESS_STACK_TOP);
    // A process that has come for a long collection has left its innermost function off its stack.
    // One that has come for a native function points to an opcode instead, outside the code.
    const u64 resume = read_word(walk, process + layout->resume_field);
    if (resume - layout->code_start < layout->code_size &&
        read_word(walk, resume) > LARGEST_OPCODE) {
      return beam_go_to(frame, resume, sp);
    }
  } else if (read_register(frame, reader, X86_BX, &virtual_registers) &&
             virtual_registers - sp < MOST_BELOW_REGISTERS) {
    if (!beam_find_process_stack(walk, frame, reader, &sp)) return WALK_BETWEEN_FRAMES;
    if (sp == 0) return WALK_COMPLETE;
  }

  u64 slot = 0;
  for (u64 depth = 0; depth < BEAM_LARGEST_FRAME && slot == 0; depth += BEAM_WORDS_PER_CALL) {
    slot = beam_find_return_slot(id_of(walk), sp, depth);
  }
  u64 caller;
  if (slot <= BEAM_UNREADABLE || !read_stack(reader, slot, &caller)) return WALK_BETWEEN_FRAMES;
  if (walk->frame_count < BEAM_NOTED_FRAMES) note_frame(walk, 0, (s32)((slot - sp) / 8));
  return caller == layout->normal_exit ? WALK_COMPLETE : beam_go_to(frame, caller, slot + 8);
}

END_SHARED
// NOLINTEND
