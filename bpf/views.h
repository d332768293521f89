// Finds the rule for an address of the current process. The process's view says which table or
// runtime covers the address, and a cache for each CPU spares most lookups the search.
#pragma once

#include "hash.h"
#include "ring.h"
#include "slot.h"
#include "table_search.h"
#include "targets.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u32);  // The process id.
  __type(value, struct view);
} views SEC(".maps");

// `check` is the key XORed with the rule, so an entry torn by an interrupting program just misses.
struct cached_rule {
  u64 check;
  u64 rule;
};

enum { RULE_CACHE_BITS = 12 };

struct rule_cache {
  volatile struct cached_rule entries[1 << RULE_CACHE_BITS];
};

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(map_flags, BPF_F_MMAPABLE);  // Such an array is aligned, so no entry spans two lines.
  __uint(max_entries, 1);             // One for each scratch area.
  __uint(key_size, sizeof(u32));
  __uint(value_size, sizeof(struct rule_cache));
} rule_caches SEC(".maps");

union rule_bits {
  struct rule rule;
  u64 bits;
};

enum { VIEW_ENTRY_WORDS = sizeof(struct view_entry) / sizeof(u32), MAX_VIEW_ENTRY_BITS = 24 };

// Returns the index of the first entry that ends after `address`.
VERIFIED_ONCE int search_view(u32 segment_id, u32 entries, u32 count, u64 address) {
  void* segment = bpf_map_lookup_elem(&segments, &segment_id);
  u32 low = 0;
  u32 high = count;
  OPAQUE(low);
  for (int halvings = 0; segment && halvings < MAX_VIEW_ENTRY_BITS && low < high; halvings++) {
    const u32 middle = (low + high) / 2;
    const struct view_entry* entry =
        segment_item(segment, entries + middle * VIEW_ENTRY_WORDS, VIEW_ENTRY_WORDS);
    if (entry && entry->end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Returns the first entry that overlaps [start, end), or null.
INLINE const struct view_entry* find_entry(const struct view* view, u64 start, u64 end) {
  const u32 index = search_view(view->segment, view->entries, view->count, start);
  const u32 segment_id = view->segment;
  void* segment = bpf_map_lookup_elem(&segments, &segment_id);
  if (!segment || index >= view->count) return NULL;
  const struct view_entry* entry =
      segment_item(segment, view->entries + index * VIEW_ENTRY_WORDS, VIEW_ENTRY_WORDS);
  return entry && entry->start < end ? entry : NULL;
}

VERIFIED_ONCE u64 rule_in_table(u32 segment_id, u32 table, u32 rules, u32 offset) {
  void* segment = bpf_map_lookup_elem(&segments, &segment_id);
  if (!segment) return 0;
  const u64* rule = segment_item(segment, search_table(segment, table, rules, offset), 2);
  return rule ? *rule : 0;
}

INLINE u64 cache_key(const struct view* view, u64 address) {
  return address ^ (view->version * GOLDEN_RATIO);
}

INLINE struct rule_cache* rule_cache_of(u32 cpu) {
  const u32 area = scratch_area_of(cpu);
  return bpf_map_lookup_elem(&rule_caches, &area);
}

INLINE u64 cache_index(u64 key) { return (key * GOLDEN_RATIO) >> (64 - RULE_CACHE_BITS); }

INLINE void cache_rule(struct rule_cache* cache, u64 key, u64 rule_bits) {
  volatile struct cached_rule* cached = &cache->entries[cache_index(key)];
  cached->rule = rule_bits;
  cached->check = key ^ rule_bits;
}

INLINE bool find_cached_rule(const struct rule_cache* cache, u64 key, union rule_bits* found) {
  const volatile struct cached_rule* cached = &cache->entries[cache_index(key)];
  found->bits = cached->rule;
  return (cached->check ^ found->bits) == key;
}

// Returns false if the view has no entry for `address`.
INLINE bool find_rule(const struct view* view, u32 cpu, u64 address, struct rule* rule) {
  const u64 key = cache_key(view, address);
  struct rule_cache* cache = rule_cache_of(cpu);
  if (!cache) return false;
  union rule_bits found;
  if (!find_cached_rule(cache, key, &found)) {
    const struct view_entry* entry = find_entry(view, address, address + 1);
    if (!entry) return false;
    if (entry->rules == 0) {
      found.rule = (struct rule){.kind = RULE_RUNTIME, .ra = entry->table};
    } else {
      found.bits =
          rule_in_table(entry->segment, entry->table, entry->rules, address - entry->table_start);
    }
    OPAQUE(found.bits);  // Otherwise the compiler takes the rule apart, also after a cache hit.
    cache_rule(cache, key, found.bits);
  }
  *rule = found.rule;
  return true;
}

// Withdraws a view whose code has been unmapped. munmap leaves no record, and MMAP2 records come
// late. But before the loader can reuse an unloaded library's addresses the kernel must find them
// free, and it does so here. Unlike a system-call tracepoint, this costs nothing outside mmap.
SEC("raw_tp/vm_unmapped_area")
int forget_unmapped(struct bpf_raw_tracepoint_args* context) {
  const struct thread_ids ids = current_ids();
  const struct view* view = bpf_map_lookup_elem(&views, &ids.pid);
  if (!view || view->space != address_space_id(current_task())) return 0;
  const u64 start = context->args[0];
  const struct vm_unmapped_area_info* request = (const void*)context->args[1];
  const u64 end = start + BPF_CORE_READ(request, length);
  if (!find_entry(view, start, end)) return 0;
  bpf_map_delete_elem(&views, &ids.pid);
  struct unmapped_record record = {new_header(RECORD_UNMAPPED, 0, ids), start, end};
  emit(&record, sizeof record, false);
  return 0;
}
