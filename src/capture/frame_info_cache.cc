#include "capture/frame_info_cache.h"

#include <algorithm>
#include <vector>

#include "base/clock.h"

namespace unspool::capture {

// Once the kernel has a file's table, we need this only for each new process's first samples.
constexpr uint64_t kIdleLifetime = 30 * kSecond;
// With fewer, a file was built without .eh_frame: these are the C runtime's and the linker's.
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
    now_ = monotonic_ns();
  }
  entry.last_used = now_;
  return entry.info;
}

void FrameInfoCache::trim(uint64_t now) {
  now_ = std::max(now_, now);
  if (bytes_ <= budget_bytes_ && now_ < next_trim_) return;
  next_trim_ = now_ + kSecond;
  std::vector<std::pair<uint64_t, process::FileIdentity>> by_age;
  for (const auto& [identity, entry] : entries_) by_age.emplace_back(entry.last_used, identity);
  std::ranges::sort(by_age, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [last_used, identity] : by_age) {
    // What is in use stays even over the budget: reading it again for each sample would cost more.
    const uint64_t idle = now_ - last_used;
    if (idle < (bytes_ > budget_bytes_ ? kSecond : kIdleLifetime)) break;
    bytes_ -= entries_[identity].info->bytes();
    entries_.erase(identity);
  }
}

}  // namespace unspool::capture
