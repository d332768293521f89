#pragma once

#include "unspool/profile.h"

namespace unspool::profile {

// Adds a reading, and thins out the readings once they are more than a graph can show.
void add_reading(Heap& heap, const HeapReading& reading);

// Adds another part of the same capture, which starts `shift_ns` after `heap`'s profile does.
void append_heap(Heap& heap, const Heap& more, int64_t shift_ns);

// How far resident memory grew at the most, and how far the live blocks had grown by then.
struct ExplainedGrowth {
  int64_t resident_bytes = 0;
  int64_t live_bytes = 0;
};
ExplainedGrowth explain_growth(const Heap& heap);

}  // namespace unspool::profile
