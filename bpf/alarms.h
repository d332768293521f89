// Reports what may set off the flight recorder, other than probes: a signal, a crash, or a kill for
// want of memory.
#pragma once

#include "alarm_abi.h"
#include "stacks.h"

const volatile struct alarm_settings alarm_settings SEC(".rodata.alarms") = {};

INLINE int raise_alarm(u8 kind, struct thread_ids ids, u32 signal) {
  struct alarm_record record = {new_header(kind, TRIGGER_ALARM, ids), signal};
  emit(&record, sizeof record, false);
  return 0;
}

// This runs in the sender. A signal that is ignored, or read from a signalfd, is never delivered.
SEC("raw_tp/signal_generate")
int on_signal_sent(struct bpf_raw_tracepoint_args* context) {
  const u32 signal = context->args[0];
  if (!(alarm_settings.signals & signal_bit(signal))) return 0;
  const struct task_struct* task = (const void*)context->args[2];
  const struct thread_ids ids = ids_of(task);
  return is_wanted_task(task, ids) ? raise_alarm(RECORD_SIGNAL, ids, signal) : 0;
}

// Takes the stack of a thread that is about to die of a fault or of abort(). Runtimes such as
// HotSpot fault on purpose, but then have a handler.
SEC("raw_tp/signal_deliver")
int on_signal_taken(struct bpf_raw_tracepoint_args* context) {
  enum { SIGILL = 4, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV = 11, SIGSYS = 31 };
  const u64 fatal = signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGABRT) |
                    signal_bit(SIGBUS) | signal_bit(SIGFPE) | signal_bit(SIGSEGV) |
                    signal_bit(SIGSYS);
  const u32 signal = context->args[0];
  struct thread_ids ids;
  if (!(fatal & signal_bit(signal)) || !is_target(&ids)) return 0;
  if (BPF_CORE_READ((const struct k_sigaction*)context->args[2], sa.sa_handler) != 0) return 0;
  sample_stack(context, ids, TRIGGER_ALARM, signal, 1, 1, USER_STACK_ONLY);
  return 0;
}

// This runs in each thread of the victim. The killer's own tracepoint would be sooner, but on older
// kernels it gives only a process id.
SEC("raw_tp/sched_process_exit")
int on_victims_exit(void* context) {
  struct thread_ids ids;
  const struct task_struct* task = (const void*)bpf_get_current_task();
  const bool is_victim = BPF_CORE_READ(task, signal, oom_mm) && is_target_process(&ids);
  return is_victim ? raise_alarm(RECORD_OOM_KILL, ids, 0) : 0;
}
