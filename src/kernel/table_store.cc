#include "kernel/table_store.h"

#include <algorithm>

#include "base/clock.h"

namespace unspool::kernel {

// A table used this recently is not evicted: it is cheaper to let user space walk the code of the
// file that found no room.
constexpr uint64_t kInUse = 2 * kSecond;
constexpr uint64_t kRetryInterval = 3 * kSecond;
// A table is kept this long after its last use even if no process maps its file, so that a
// compiler's table, for example, outlasts the gap between two runs.
constexpr uint64_t kUnmappedLifetime = 60 * kSecond;

void TableStore::use(const process::MappedFilePtr& file, uint64_t now) {
  if (!file->elf) return;
  Entry& entry = entries_[file->identity];
  entry.last_used = now;
  if (entry.table || now < entry.next_attempt) return;
  entry.file = file;
  entry.next_attempt = UINT64_MAX;
  loader_.request(file->identity, frame_info_.get(*file));
}

const LoadedTable* TableStore::find(const process::MappedFilePtr& file) {
  const auto found = entries_.find(file->identity);
  if (found == entries_.end() || !found->second.table) return nullptr;
  found->second.file = file;
  return &*found->second.table;
}

bool TableStore::update(uint64_t now) {
  bool evicted = false;
  for (const TableLoader::Result& result : loader_.take_results()) {
    Entry& entry = entries_[result.identity];
    entry.table = result.table;
    entry.next_attempt = now + kRetryInterval;
    if (result.table) {
      ++generation_;
    } else if (result.bytes == 0) {
      entry.next_attempt = now;
    } else {
      // An eviction withdraws every view, which costs each process a hand-off, so make room for
      // more than one table.
      evicted = evict(std::max(result.bytes, arena_.bytes() / 4), now) || evicted;
    }
  }
  if (now >= next_sweep_) drop_unmapped(now);
  return evicted;
}

bool TableStore::evict(uint64_t bytes, uint64_t now) {
  std::vector<Entry*> idle;
  for (auto& [identity, entry] : entries_) {
    if (entry.table && entry.last_used + kInUse < now) idle.push_back(&entry);
  }
  std::ranges::sort(idle, {}, &Entry::last_used);
  uint64_t freed = 0;
  for (auto entry = idle.begin(); entry != idle.end() && freed < bytes; ++entry) {
    const Allocation allocation = std::exchange((*entry)->table, std::nullopt).value().allocation;
    freed += allocation.size * sizeof(uint32_t);
    arena_.release(allocation);
  }
  return freed > 0;
}

void TableStore::drop_unmapped(uint64_t now) {
  next_sweep_ = now + kSecond;
  absl::erase_if(entries_, [&](const auto& item) {
    const Entry& entry = item.second;
    if (!entry.file.expired() || entry.last_used + kUnmappedLifetime > now) return false;
    if (entry.table) arena_.release(entry.table->allocation);
    return true;
  });
}

}  // namespace unspool::kernel
