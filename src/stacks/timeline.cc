#include "stacks/timeline.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace unspool::stacks {

void Timeline::add(uint64_t time, RecordSource& source, ByteSpan record, ByteSpan rest) {
  bytes_.resize((bytes_.size() + 7) & ~size_t{7});
  entries_.push_back({time, bytes_.size(), record.size() + rest.size(), &source});
  bytes_.insert(bytes_.end(), record.begin(), record.end());
  bytes_.insert(bytes_.end(), rest.begin(), rest.end());
}

void Timeline::dispatch_until(uint64_t time) {
  std::vector<Entry> entries = std::exchange(entries_, {});
  Bytes batch = std::exchange(bytes_, {});
  std::ranges::sort(entries, {}, [](const Entry& e) { return std::tuple(e.time, e.position); });
  for (const Entry& entry : entries) {
    const ByteSpan record = ByteSpan(batch).subspan(entry.position, entry.size);
    if (entry.time <= time) {
      entry.source->handle(record);
    } else {
      add(entry.time, *entry.source, record);
    }
  }
  // The few records that were held back go into the same buffer, so that only one buffer grows as
  // large as the rings.
  batch.assign(bytes_.begin(), bytes_.end());
  bytes_ = std::move(batch);
}

}  // namespace unspool::stacks
