#include "stacks/frame_info_cache.h"

#include <algorithm>
#include <vector>

#include "base/clock.h"

namespace unspool::stacks {

// Once the kernel has a file's table, we need this only for each new process's first samples.
constexpr uint64_t kIdleLifetime = 30 * kSecond;
// The cache is trimmed this often while it is over half full.
constexpr uint64_t kTrimInterval = 50 * kMillisecond;
// A file that describes fewer functions was built without .eh_frame. Those few come from the C
// runtime and the linker.
constexpr size_t kFewFunctions = 16;

const FrameInfoPtr& FrameInfoCache::get(const process::MappedFile& file) {
  Entry& entry = entries_[file.identity];
  if (!entry.info) {
    entry.info = std::make_shared<const unwind::CallFrameInfo>(file.elf);
    if (entry.info->function_count() < kFewFunctions) {
      if (const elf::FilePtr debug_file = debug_files_.find_local_debug_file(*file.elf)) {
        entry.info = std::make_shared<const unwind::CallFrameInfo>(file.elf, debug_file.get());
      }
    }
    bytes_ += entry.info->bytes();
    ++entry.reads;
  }
  entry.is_used = true;
  return entry.info;
}

bool FrameInfoCache::must_go(const Entry& entry, uint64_t now) const {
  const uint64_t idle = now - entry.last_used;
  if (idle >= kIdleLifetime) return true;
  // What is in use stays even over the budget: reading it again for each sample would cost more.
  if (entry.reads > 1) return bytes_ > budget_bytes_ && idle >= kSecond;
  return bytes_ > budget_bytes_ / 2 && idle > 0;
}

void FrameInfoCache::trim(uint64_t now) {
  if (now < trimmed_at_ + (bytes_ > budget_bytes_ / 2 ? kTrimInterval : kSecond)) return;
  trimmed_at_ = now;
  std::vector<Entry*> held;
  for (auto& [identity, entry] : entries_) {
    if (std::exchange(entry.is_used, false)) entry.last_used = now;
    if (entry.info) held.push_back(&entry);
  }
  std::ranges::sort(
      held, {}, [](const Entry* entry) { return std::pair(entry->reads > 1, entry->last_used); });
  for (Entry* entry : held) {
    if (must_go(*entry, now)) bytes_ -= std::exchange(entry->info, nullptr)->bytes();
  }
  absl::erase_if(entries_, [now](const auto& item) {
    return !item.second.info && now - item.second.last_used >= kIdleLifetime;
  });
}

}  // namespace unspool::stacks
