// Finds the runtime of a process that user space has yet to hear of, by the program that it runs.
// Without this, a forked or newly started interpreter would have only native frames until user
// space had caught up with it.
#pragma once

#include "../slot.h"

// The executables that user space has seen an interpreter run in.
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, MAX_INTERPRETER_PROGRAMS);
  __type(key, struct program_key);
  __type(value, struct interpreter_program);
} interpreter_programs SEC(".maps");

// The start of <link.h>'s link_map, which is the loader's entry for one loaded object.
struct loaded_object {
  u64 bias;
  u64 name;
  u64 dynamic_section;
  u64 next;
};

enum { R_DEBUG_FIRST_OBJECT = 8, MAX_SEARCHED_OBJECTS = 256 };

// Returns the bias of the library whose dynamic section its file puts at `dynamic_section`, or
// zero. This reads only memory that the loader wrote: a forked child has no other pages mapped.
VERIFIED_ONCE u64 find_library(u64 debug_entry, u64 dynamic_section) {
  struct loaded_object object = {.next = user_word(user_word(debug_entry) + R_DEBUG_FIRST_OBJECT)};
  for (int i = 0; i < MAX_SEARCHED_OBJECTS && object.next != 0; i++) {
    if (bpf_probe_read_user(&object, sizeof object, (const void*)object.next) != 0) break;
    if (object.dynamic_section - object.bias == dynamic_section) return object.bias;
  }
  return 0;
}

// Puts the current program's runtime in the slot. If the slot holds others but not that one, they
// are left over from before an exec, or from an earlier process with the same id.
VERIFIED_ONCE int infer_runtime(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  struct mm_struct* memory = READ(current_task(), mm);
  const u64 code_start = READ(memory, start_code);
  const struct program_key key = {BPF_CORE_READ(memory, exe_file, f_inode, i_size),
                                  READ(memory, end_code) - code_start};
  const struct interpreter_program* program = bpf_map_lookup_elem(&interpreter_programs, &key);
  if (!program) return 0;

  u64 bias = code_start - program->code_start;
  if (program->library_dynamic_section != 0) {
    bias = find_library(program->debug_entry + bias, program->library_dynamic_section);
    if (bias == 0) return 0;
  }
  const u64 identity =
      runtime_identity(&program->runtime) ^ (program->runtime.uses_bias ? bias : 0);
  struct runtime* known = slot->runtime.runtimes;
  for (u32 index = 0; index < MAX_RUNTIMES_IN_PROCESS && index < slot->runtime_count; index++) {
    if (runtime_identity(&known[index]) == identity) return 0;
  }
  known[0] = program->runtime;
  if (known[0].uses_bias) known[0].bias = bias;
  slot->runtime_count = 1;
  return 0;
}
