// Reads the probes of a process that samples its own allocations: those of OpenTelemetry's
// otel_memory, and the few that our sampler in preload/ adds. This code runs inside memory.h's
// uprobe program.
#pragma once

#include "block_records.h"
#include "targets.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct sampler_probe);
} sampler_probes SEC(".maps");

INLINE u64 register_at(const struct pt_regs* registers, u8 index) {
  u64 value = 0;
  bpf_probe_read_kernel(&value, sizeof value, (const u64*)registers + index);
  return value;
}

static __attribute__((noinline)) u64 read_operand(const struct pt_regs* registers,
                                                  const struct probe_operand* operand) {
  if (operand->bytes == 0) return 0;
  u64 value = operand->offset;
  if (operand->has_base) value += register_at(registers, operand->base);
  if (operand->scale != 0) value += register_at(registers, operand->index) * operand->scale;
  if (operand->is_in_memory) value = user_word(value);
  return operand->bytes >= 8 ? value : value & ((1ULL << (8 * operand->bytes)) - 1);
}

// Returns null if the hit needs nothing more: it was no sample, or came from a thread that is not
// wanted.
INLINE const struct sampler_probe* begin_sampler_hit(const struct pt_regs* registers, u32 index) {
  const struct sampler_probe* probe = bpf_map_lookup_elem(&sampler_probes, &index);
  if (!probe) return 0;
  struct thread_ids ids;
  if (is_sample(probe->change)) return is_target(&ids) ? probe : 0;
  const struct probe_operand* arguments = probe->arguments;
  send_change(CHANGE(probe->change, FROM_SAMPLER), read_operand(registers, &arguments[0]),
              read_operand(registers, &arguments[1]), read_operand(registers, &arguments[2]),
              read_operand(registers, &arguments[3]));
  return 0;
}

INLINE void end_sampler_hit(const struct pt_regs* registers, const struct sampler_probe* probe,
                            u64 stack) {
  const struct probe_operand* arguments = probe->arguments;
  send_change(CHANGE(probe->change, FROM_SAMPLER), read_operand(registers, &arguments[0]),
              read_operand(registers, &arguments[1]), read_operand(registers, &arguments[2]),
              stack);
}
