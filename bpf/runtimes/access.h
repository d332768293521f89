// How a runtime's walker reaches the world outside it. In the kernel that is through helpers and
// maps. In user space it is through a host_walk, which src/runtimes/host_walk.cc implements.
#pragma once

#include "../step.h"
#include "state.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// The arguments of an unwind hook. A large hook is split into VERIFIED_ONCE functions, which can
// take no pointers: it passes them id_of(walk), and they get these back with find_unwinder().
struct unwinder {
  struct runtime_walk* walk;
  struct unwind_state* frame;
  struct stack_reader* reader;
};

END_SHARED

#ifdef __cplusplus

#include <set>

namespace unspool::abi {

// One row of list.h.
struct runtime_hooks {
  walk_outcome (*unwind)(runtime_walk*, unwind_state*, stack_reader*);
  runtime_outcome (*next_frame)(runtime_walk*);
  void (*next_text)(runtime_walk*);
  runtime_outcome (*next_label)(runtime_walk*, const unwind_state*);
};

struct host_walk : runtime_walk {
  host_walk() : runtime_walk{} {}
  virtual ~host_walk() = default;
  virtual bool read(void* out, u64 size, u64 address) = 0;
  virtual void on_text(u64 piece_size) = 0;
  virtual bool may_be_code(u64) { return true; }

  runtime_hooks hooks{};
  unwinder unwinding{};
  std::set<u64> described;
};

using walk_id = host_walk*;

inline host_walk& host_of(runtime_walk* walk) { return *static_cast<host_walk*>(walk); }
inline runtime_walk* walk_of(walk_id id) { return id; }
inline walk_id id_of(runtime_walk* walk) { return &host_of(walk); }

inline bool find_unwinder(walk_id id, u8, unwinder* found) {
  *found = id->unwinding;
  return true;
}

inline stack_reader* reader_of(walk_id id) { return id->unwinding.reader; }
// User space lists frames only for a thread that is blocked, and knows few of its registers.
inline u64 sampled_register(runtime_walk*, int) { return 0; }

inline bool is_memory_as_sampled() { return false; }
inline bool may_be_code(runtime_walk* walk, u64 address) {
  return host_of(walk).may_be_code(address);
}

inline bool read_target(runtime_walk* walk, void* out, u64 size, u64 address) {
  if (host_of(walk).read(out, size, address)) return true;
  __builtin_memset(out, 0, size);
  return false;
}

inline bool send_text(runtime_walk* walk, u64 piece_size) {
  host_of(walk).on_text(piece_size);
  return true;
}

inline bool is_described(runtime_walk* walk, u64 function) {
  return host_of(walk).described.contains(function);
}
inline void mark_described(runtime_walk* walk, u64 function) {
  host_of(walk).described.insert(function);
}
inline u64* thread_memo(runtime_walk*) { return nullptr; }

}  // namespace unspool::abi

#else

#include "../ring.h"
#include "../slot.h"

// The verifier allows a global function only scalar arguments, so a walk is known by its slot's id.
typedef u32 walk_id;

// Remembers which functions user space has been told of. Forgetting one only means describing it
// again, so this needs no lock. A bucket holds two, because with one, two hot functions could evict
// each other for ever.
struct described_pair {
  u64 newer, older;
  u64 time, slot;  // When and by which walk one was last described.
};

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1 << DESCRIBED_FUNCTION_BITS);
  __type(key, u32);
  __type(value, struct described_pair);
} described SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1 << REMEMBERED_THREAD_BITS);
  __type(key, u32);
  __type(value, u64);
} thread_memos SEC(".maps");

INLINE struct runtime_walk* walk_of(walk_id id) {
  struct slot* slot = slot_by_id(id);
  return slot ? &slot->runtime : NULL;
}

INLINE walk_id id_of(const struct runtime_walk* walk) { return walk->slot_id; }

// The verifier stops here in a runtime that is switched off. `kind` is its runtime_kind.
INLINE struct slot* slot_if_enabled(walk_id id, u8 kind) {
  return settings.runtimes >> kind & 1 ? slot_by_id(id) : NULL;
}

INLINE bool find_unwinder(walk_id id, u8 kind, struct unwinder* found) {
  struct slot* slot = slot_if_enabled(id, kind);
  if (!slot) return false;
  *found = (struct unwinder){&slot->runtime, &slot->frame, &slot->reader};
  return true;
}

INLINE struct stack_reader* reader_of(walk_id id) {
  struct slot* slot = slot_by_id(id);
  if (!slot) return NULL;
  OPAQUE(slot);  // Otherwise the compiler adds the offset first, which the verifier refuses.
  return &slot->reader;
}

// Returns what a register held when the sample was taken, or zero if that is not known. `number` is
// a constant, and on x86-64 one of those that interpreters keep their state in.
INLINE u64 sampled_register(struct runtime_walk* walk, int number) {
  const struct pt_regs* saved =
      &((struct slot*)((char*)walk - __builtin_offsetof(struct slot, runtime)))->saved;
#if UNSPOOL_X86
  if (number == X86_DX) return saved->dx;
  if (number == X86_BX) return saved->bx;
  return number == X86_R14 ? saved->r14 : saved->r15;
#else
  return saved->regs[number];
#endif
}

// Whether the thread has stood still since the sample. By the time of a hand-off it has moved on.
INLINE bool is_memory_as_sampled(void) { return true; }

// A view lacks code that has no table yet, so the kernel can rule nothing out. A step to data is
// then handed off, and user space, which knows every mapping, walks it again.
INLINE bool may_be_code(struct runtime_walk* walk, u64 address) { return true; }

// Fills `out` with zeros if it fails.
INLINE bool read_target(struct runtime_walk* walk, void* out, u64 size, u64 address) {
  return bpf_probe_read_user(out, size, (const void*)address) == 0;
}

INLINE bool send_text(struct runtime_walk* walk, u64 piece_size) {
  return emit(&walk->text, sizeof walk->text + piece_size, false);
}

INLINE struct described_pair* pair_for(u64 function) {
  const u32 index = function >> (64 - DESCRIBED_FUNCTION_BITS);
  return bpf_map_lookup_elem(&described, &index);
}

INLINE bool is_described(struct runtime_walk* walk, u64 function) {
  const struct described_pair* pair = pair_for(function);
  if (!pair || (pair->newer != function && pair->older != function)) return false;
  // Timers fire on all CPUs at once. What another CPU has sent since this sample was taken may
  // reach user space after it.
  return pair->time < walk->text.header.time || pair->slot == walk->text.header.slot;
}

INLINE void mark_described(struct runtime_walk* walk, u64 function) {
  struct described_pair* pair = pair_for(function);
  if (!pair) return;
  pair->time = bpf_ktime_get_ns();
  pair->slot = walk->text.header.slot;
  asm volatile("" ::: "memory");
  if (pair->newer == function) return;
  pair->older = pair->newer;
  pair->newer = function;
}

// Returns a word that is kept for this thread from one walk to the next, though another thread may
// overwrite it. The result may be null.
INLINE u64* thread_memo(struct runtime_walk* walk) {
  const u32 index = walk->text.header.tid % (1 << REMEMBERED_THREAD_BITS);
  return bpf_map_lookup_elem(&thread_memos, &index);
}

#endif
// NOLINTEND
