// The counters' programs without the deferred runtimes, which are much quicker to verify. They pass
// each sample on to those of unspool.bpf.c if a process turns out to need such a runtime.
#define IS_STARTER 1

#include "counters.h"

char program_license[] SEC("license") = "Dual MIT/GPL";
