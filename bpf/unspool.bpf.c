// All the kernel programs, as one object: they share maps, and the kernel's types are read once.
// A program is loaded only if a trigger asks for it by name.
#include "alarms.h"
#include "counters.h"
#include "memory.h"
#include "probes.h"
#include "scheduler.h"
#include "waiting_threads.h"

char program_license[] SEC("license") = "Dual MIT/GPL";
