// Defines what the programs of alarms.h share with user space. It is compiled as BPF C and as C++.
#pragma once

#include "portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { RECORD_SIGNAL = RECORD_TRIGGER, RECORD_OOM_KILL };

struct alarm_settings {
  u64 signals;  // Those that are to be reported, by signal_bit().
};

INLINE u64 signal_bit(u32 number) { return 1ULL << ((number - 1) % 64); }

// Says that the header's process was sent a signal, or was killed for want of memory.
struct alarm_record {
  struct record_header header;
  u64 signal;
};

END_SHARED
// NOLINTEND
