// Tells a probe program which of its attachments has fired, by a number called the cookie. This
// code runs at the start of such a program, in the context that hit the probe.
// src/triggers/probes/cookies.h is the user-space side.
#pragma once

#include "probe_abi.h"
#include "task.h"

const volatile struct cookie_settings cookie_settings SEC(".rodata.cookies") = {};

// Where the kernel keeps no cookies, each attachment is a stub that shifts its cookie into this
// word and jumps to the real program, which shifts it out. That is safe because such kernels don't
// preempt these programs, and a program that interrupts one leaves the word as it found it.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, u64);
} passed_cookies SEC(".maps");

// A program must call either take_cookie or uprobe_cookie exactly once, before anything else.
INLINE u64 take_cookie(void* context, bool from_kernel) {
  if (from_kernel) return bpf_get_attach_cookie(context);
  const u32 only_entry = 0;
  u64* passed = bpf_map_lookup_elem(&passed_cookies, &only_entry);
  if (!passed) return 0;
  const u64 all = *passed;
  *passed = all >> COOKIE_BITS;
  return all & ((1 << COOKIE_BITS) - 1);
}

// The cookies of the uprobes that share a trace event, by UPROBE_KEY.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, u32);
} uprobe_cookies SEC(".maps");

INLINE int shared_uprobe_cookie(u32 key) {
  const u32* cookie = bpf_map_lookup_elem(&uprobe_cookies, &key);
  return cookie ? (int)*cookie : -1;
}

// Returns the uprobe's cookie. Returns -1 if the probe is not in use yet, or if the hit belongs to
// another process's attachment, as it does in the child of a vfork.
INLINE int uprobe_cookie(struct pt_regs* context) {
  const u64 cookie = take_cookie(context, cookie_settings.for_events);
  if (cookie & COOKIE_IS_EVENT) {
    return shared_uprobe_cookie(UPROBE_KEY(cookie - COOKIE_IS_EVENT, PROGRAM_COUNTER(context)));
  }
  const u32 owner = cookie >> 32;
  return owner == 0 || owner == current_ids().pid ? (int)cookie : -1;
}
