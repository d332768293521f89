// Pairs a call's entry with its return, and reports hits and finished calls. This code runs inside
// the programs of probes.h, in the thread or interrupt that hit the probe.
#pragma once

#include "plan_run.h"
#include "summaries.h"

// Holds the calls that have been entered and have not returned. The map is LRU, so that calls which
// an exception or an exit abandoned age out.
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(struct call_key));
  __uint(value_size, sizeof(struct probe_call));  // User space adds room for the plans' data.
} open_calls SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct probe_counters);
} probe_counters SEC(".maps");

#define COUNT(field)                                                                \
  do {                                                                              \
    const u32 only_entry = 0;                                                       \
    struct probe_counters* own = bpf_map_lookup_elem(&probe_counters, &only_entry); \
    if (own) __sync_fetch_and_add(&own->field, 1);                                  \
  } while (false)

INLINE void count_lost_hit(void) {
  if (probe_settings.output == OUTPUT_TALLIES) {
    count_taken(TRIGGER_PROBE, 1);
    count_lost(TRIGGER_PROBE, 1);
  } else {
    COUNT(lost);
  }
}

VERIFIED_ONCE int report(u32 slot_id, u32 phase) {
  struct hit* hit = hit_in(slot_id);
  const struct probe_site* site = hit ? site_of(hit) : NULL;
  if (!site) return 0;
  const bool sends_record = probe_settings.has_sending_sites && (site->flags & SITE_SENDS_RECORDS);
  if (probe_settings.output == OUTPUT_TALLIES && !sends_record) {
    add_to_tally(hit->ids, hit->record.call.stack, TRIGGER_PROBE, hit->record.site, 0, 1, 0);
  } else if (probe_settings.output == OUTPUT_SUMMARIES) {
    add_to_summary(hit, site);
  } else if (!send_record(hit, site, phase)) {
    COUNT(lost);
  }
  return 0;
}

INLINE struct call_key key_of(const struct hit* hit, const struct probe_site* site) {
  struct call_key key = {hit->frame, 0, hit->return_address ? hit->ids.pid : hit->ids.tid,
                         hit->record.site};
  if (site->flags & SITE_IN_GOROUTINE) {
    // Go moves stacks, so the key holds the frame's distance from the top of the stack, which does
    // not change.
    enum { G_REGISTER = UNSPOOL_X86 ? 1 : 28 };  // r14 or x28, by its index in pt_regs.
    u64 top = 0;
    key.goroutine = hit->machine.registers[G_REGISTER];
    bpf_probe_read_user(&top, sizeof top, (const char*)key.goroutine + GO_STACK_TOP);
    key.frame -= top;
  }
  return key;
}

// Makes the hit's registers what they are at the instruction that this point stands in for.
INLINE void arrive_from_stand_in(struct hit* hit) {
  struct pt_regs* registers = registers_of(hit);
  if (hit->point.call_size != 0) {
    hit->return_address = PROGRAM_COUNTER(registers) + hit->point.call_size;
    hit->frame = registers->sp -= sizeof(u64);
  }
  PROGRAM_COUNTER(registers) += hit->point.to_site;
  // The point's next site finds the registers ready.
  hit->point.call_size = hit->point.to_site = 0;
}

enum entry_verdict { ENTRY_REJECTED, ENTRY_ACCEPTED, ENTRY_NEEDS_STACK };

// Runs the entry plan of the point's site at `position`.
VERIFIED_ONCE int judge_entry(u32 slot_id, u32 position) {
  struct hit* hit = hit_in(slot_id);
  const struct probe_site* site = hit ? select_site(hit, position) : NULL;
  if (!site) return ENTRY_REJECTED;
  if (site->flags & SITE_AT_STAND_IN) arrive_from_stand_in(hit);
  hit->record.duration = 0;
  hit->record.call = (struct probe_call){};
  bool is_accepted = plan_accepts(slot_id, hit, site->on_entry);
  hit->awaits_return = probe_settings.pairs_calls && (site->flags & SITE_PAIRED);
  if (is_accepted && site->reread_values &&
      !(site->reread_values & ~hit->record.call.results.kept)) {
    hit->awaits_return = false;
    is_accepted = plan_accepts(slot_id, hit, site->on_return);
  }
  if (is_accepted) {
    return site->flags & SITE_STACK ? ENTRY_NEEDS_STACK : ENTRY_ACCEPTED;
  }
  // An earlier call with this key may never have returned. Forget it, or the return of this
  // rejected call would be paired with it.
  if (probe_settings.pairs_calls && (site->flags & SITE_PAIRED)) {
    const struct call_key key = key_of(hit, site);
    if (bpf_map_lookup_elem(&open_calls, &key)) bpf_map_delete_elem(&open_calls, &key);
  }
  return ENTRY_REJECTED;
}

// These two tell followed_calls.h of the hit's call. The second returns whether it was followed.
VERIFIED_ONCE int begin_followed_call(u32 slot_id, u32 site_flags) {
  const struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  const struct probe_call* call = &hit->record.call;
  const struct caller caller = caller_of(hit->ids.pid, hit->ids.tid, call->goroutine);
  const u64 id =
      site_flags & SITE_DECIDES_ON_RETURN ? id_of_call(caller, call->started) : ANY_CHOSEN_CALL;
  const struct followed_call followed = {id, call->started, call->frame, call->return_address,
                                         hit->record.site};
  follow_call(&caller, &followed);
  return 0;
}

VERIFIED_ONCE int end_followed_call(u32 slot_id) {
  const struct hit* hit = hit_in(slot_id);
  if (!hit) return false;
  const struct caller caller = caller_of(hit->ids.pid, hit->ids.tid, hit->record.call.goroutine);
  return stop_following_call(&caller, hit->record.call.started);
}

INLINE bool is_followed(const struct probe_site* site) {
  return settings.follows_calls && (site->flags & SITE_IS_FOLLOWED);
}

// Handles an entry that judge_entry has accepted: reports it as a hit, or keeps it as an open call.
VERIFIED_ONCE int enter(u32 slot_id, u64 stack) {
  struct hit* hit = hit_in(slot_id);
  const struct probe_site* site = hit ? site_of(hit) : NULL;
  if (!site) return 0;
  struct probe_call* call = &hit->record.call;
  const struct call_key key = key_of(hit, site);
  call->stack = site->flags & SITE_STACK ? stack : 0;
  call->frame = key.frame;
  call->goroutine = key.goroutine;
  call->return_address = hit->return_address;
  if (!probe_settings.pairs_calls || !hit->awaits_return) return report(slot_id, PHASE_HIT);

  call->started = bpf_ktime_get_ns();
  if (bpf_map_update_elem(&open_calls, &key, call, BPF_ANY) != 0) {
    count_lost_hit();
    return 0;
  }
  COUNT(entered);
  if (is_followed(site)) begin_followed_call(slot_id, site->flags);
  return site->flags & SITE_SENDS_ENTRY ? report(slot_id, PHASE_ENTRY) : 0;
}

INLINE int report_end(u32 slot_id, const struct probe_site* site, bool is_wanted, u32 phase) {
  if (is_followed(site) && !end_followed_call(slot_id)) return 0;
  if (is_wanted) return report(slot_id, phase);
  return site->flags & SITE_SENDS_REJECTION ? report(slot_id, PHASE_REJECTED_RETURN) : 0;
}

// Ends the open call, if there is one, of the point's site at `position`.
VERIFIED_ONCE int leave(u32 slot_id, u32 position, u32 by_tail_call) {
  struct hit* hit = hit_in(slot_id);
  const struct probe_site* site = hit ? select_site(hit, position) : NULL;
  if (!site) return 0;
  const struct call_key key = key_of(hit, site);
  const struct probe_call* open = bpf_map_lookup_elem(&open_calls, &key);
  if (!open) return 0;
  const u64 now = bpf_ktime_get_ns();
  struct probe_call* call = &hit->record.call;
  *call = *open;
  if (site->entry_size != 0) {
    bpf_probe_read_kernel(hit->data, plan_at_most(site->entry_size, PLAN_DATA_SIZE), open + 1);
  }
  bpf_map_delete_elem(&open_calls, &key);
  if (call->return_address != hit->return_address) return 0;

  if (by_tail_call) {
    COUNT(left);
    hit->record.duration = 0;
    const bool needs_return =
        (site->flags & SITE_DECIDES_ON_RETURN) || probe_settings.output == OUTPUT_SUMMARIES;
    return report_end(slot_id, site, !needs_return, PHASE_TAIL_CALL);
  }
  COUNT(returned);
  hit->record.duration = hit->machine.registers[PLAN_DURATION] = now - call->started;
  return report_end(slot_id, site, plan_accepts(slot_id, hit, site->on_return), PHASE_RETURN);
}

// Ends the calls that have just returned to this point, which is the instruction after a call.
VERIFIED_ONCE int land_all(u32 slot_id) {
  const struct hit* hit = hit_in(slot_id);
  if (!hit || !probe_settings.pairs_calls) return 0;
  for (u32 i = 0; i < MAX_POINT_RETURNS && i < hit->point.landings; i++) {
    leave(slot_id, hit->point.entries + i, false);
  }
  return 0;
}

// Ends the calls that are about to return, or to jump to code that is not probed.
VERIFIED_ONCE int leave_all(u32 slot_id) {
  const struct hit* hit = hit_in(slot_id);
  if (!hit || !probe_settings.pairs_calls) return 0;
  // If the call's return address is probed too, the call's real end will be seen there.
  if (hit->point.is_tail_call && is_breakpoint(hit->return_address)) return 0;
  for (u32 i = 0; i < MAX_POINT_RETURNS && hit->point.landings + i < hit->point.returns; i++) {
    leave(slot_id, hit->point.entries + hit->point.landings + i, hit->point.is_tail_call);
  }
  return 0;
}
