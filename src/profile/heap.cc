#include "profile/heap.h"

#include <algorithm>

namespace unspool::profile {

void add_reading(Heap& heap, const HeapReading& reading) {
  constexpr size_t kMostReadings = 1024;
  std::vector<HeapReading>& readings = heap.readings;
  readings.insert(std::ranges::upper_bound(readings, reading.time_ns, {}, &HeapReading::time_ns),
                  reading);
  if (readings.size() <= kMostReadings) return;
  // The first and the last stay, and so does the highest of each step of time between them.
  const int64_t start = readings.front().time_ns;
  const int64_t step = ((readings.back().time_ns - start) / int64_t{kMostReadings / 2}) + 1;
  std::vector<HeapReading> kept{readings.front()};
  for (size_t index = 1; index + 1 < readings.size(); ++index) {
    const HeapReading& each = readings[index];
    if (kept.size() == 1 || (each.time_ns - start) / step != (kept.back().time_ns - start) / step) {
      kept.push_back(each);
    } else if (each.live_bytes > kept.back().live_bytes) {
      kept.back() = each;
    }
  }
  kept.push_back(readings.back());
  readings = std::move(kept);
}

void append_heap(Heap& heap, const Heap& more, int64_t shift_ns) {
  heap.sources.insert(more.sources.begin(), more.sources.end());
  heap.alloc_variance += more.alloc_variance;
  if (!more.readings.empty()) heap.live_variance = more.live_variance;
  for (HeapReading reading : more.readings) {
    reading.time_ns += shift_ns;
    add_reading(heap, reading);
  }
}

ExplainedGrowth explain_growth(const Heap& heap) {
  if (heap.readings.empty()) return {};
  const HeapReading& first = heap.readings.front();
  const int64_t most =
      std::ranges::max(heap.readings, {}, &HeapReading::resident_growth).resident_growth;
  // A block is freed a moment before its pages go, so any one reading may be out of step.
  int64_t live = 0;
  for (const HeapReading& reading : heap.readings) {
    if (reading.resident_growth >= most - (most / 20)) live = std::max(live, reading.live_bytes);
  }
  return {most - first.resident_growth, live - first.live_bytes};
}

}  // namespace unspool::profile
