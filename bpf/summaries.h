// Counts and sums hits by key, for `trace --by` and its like. The kernel knows a key only by its
// hash. A key's first hit is sent whole, which tells user space what the hash stands for.
#pragma once

#include "hit.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct summary_key);
  __type(value, struct summary_tally);
} summaries SEC(".maps");

// Counts the hits that found room neither in `summaries` nor in the ring. Each site has an entry
// for even periods, and one for odd periods.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct summary_tally);
} summary_spills SEC(".maps");

// User space moves this on at the end of each period of `--every`.
volatile u32 summary_period SEC(".data.summaries") = 0;

VERIFIED_ONCE int bucket_of(u64 magnitude) {
  u32 shift = 0;
#pragma unroll
  for (u32 bits = 32; bits > 0; bits /= 2) {
    if (magnitude >> (shift + bits) >= 1 << HISTOGRAM_BITS) shift += bits;
    OPAQUE(shift);
  }
  return (shift << HISTOGRAM_BITS) + (magnitude >> shift);
}

// Completes the entry that the site's plan has begun.
INLINE void fill_entry(struct summary_entry* entry, const struct probe_record* record, u32 flags) {
  u64 hash = flags & SITE_HAS_KEY ? entry->key.hash : 0;
  if (flags & SITE_STACK) hash = mix(hash, record->call.stack);
  u8 amounts = record->call.results.kept & (1 << SUMMED_VALUE | 1 << MEASURED_VALUE);
  if (flags & SITE_MEASURES_DURATION) {
    amounts |= 1 << MEASURED_VALUE;
    entry->measured = record->duration;
  }
  if (!(amounts & 1 << SUMMED_VALUE)) entry->summed = 0;
  if (!(amounts & 1 << MEASURED_VALUE)) entry->measured = 0;
  const bool is_negative = (flags & SITE_MEASURE_IS_SIGNED) && (s64)entry->measured < 0;
  if (is_negative) entry->measured = -entry->measured;
  const int bucket = entry->measured == 0 ? 0 : bucket_of(entry->measured);
  entry->key = (struct summary_key){hash, record->site, is_negative ? -bucket : bucket,
                                    summary_period, amounts};
}

INLINE void add_to_summary(struct hit* hit, const struct probe_site* site) {
  struct summary_entry* entry = (void*)hit->data;
  const struct summary_key* key = &entry->key;
  fill_entry(entry, &hit->record, site->flags);
  struct summary_tally* tally = bpf_map_lookup_elem(&summaries, key);
  // A stack that user space has to finish never comes again, so its tally would be wasted.
  if (!tally && !(hit->record.call.stack & STACK_IS_ONE_OFF)) {
    const struct summary_tally empty = {};
    bpf_map_update_elem(&summaries, key, &empty, BPF_NOEXIST);
    tally = bpf_map_lookup_elem(&summaries, key);
  }
  if (!tally || !tally->is_explained) {
    if (send_record(hit, site, tally ? PHASE_FIRST_OF_TALLY : PHASE_HIT)) {
      if (tally) tally->is_explained = true;
      return;
    }
    const u32 spill = 2 * key->site + key->period % 2;
    if (!tally) tally = bpf_map_lookup_elem(&summary_spills, &spill);
    if (!tally) return;
  }
  __sync_fetch_and_add(&tally->count, 1);
  if (entry->summed != 0) __sync_fetch_and_add(&tally->sum, entry->summed);
  if (entry->measured != 0) __sync_fetch_and_add(&tally->measured, entry->measured);
}
