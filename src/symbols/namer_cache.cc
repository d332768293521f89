#include "symbols/namer_cache.h"

#include "base/units.h"
#include "symbols/reading_cost.h"

namespace unspool::symbols {

// Measuring memory for a smaller object would take longer than reading it.
constexpr uint64_t kLeastReserved = kMiB;

NamerCache::Lease::Lease(NamerCache& cache, const elf::FilePtr& file)
    : reservation_(&cache, {cache.reserve_for(file)}),
      object_(cache.use(file)),
      lock_(object_->mutex) {
  if (!object_->namer) object_->namer.emplace(file, cache.debug_files_, cache.log_);
}

void NamerCache::forget(const elf::FilePtr& file) {
  const std::scoped_lock lock(mutex_);
  objects_.erase(file);
}

bool NamerCache::make_room() {
  const std::scoped_lock lock(mutex_);
  return !has_room_ || forget_until_room_for(reserved_bytes_);
}

uint64_t NamerCache::reserve_for(const elf::FilePtr& file) {
  if (!has_room_) return 0;
  std::unique_lock lock(mutex_);
  if (objects_.contains(file)) return 0;
  lock.unlock();
  const elf::FilePtr debug_file =
      elf::has_dwarf(*file) ? nullptr : debug_files_.find_local_debug_file(*file);
  const uint64_t bytes = reading_cost(*file) + (debug_file ? reading_cost(*debug_file) : 0);
  if (bytes < kLeastReserved) return 0;
  lock.lock();
  // Waiting for the other readers costs less than reading again what would be forgotten. An object
  // that does not fit even alone is still read: its frames must not go without names.
  unreserved_.wait(lock,
                   [&] { return reserved_bytes_ == 0 || has_room_(reserved_bytes_ + bytes); });
  if (reserved_bytes_ == 0) forget_until_room_for(bytes);
  reserved_bytes_ += bytes;
  return bytes;
}

void NamerCache::unreserve(uint64_t bytes) {
  if (bytes == 0) return;
  const std::scoped_lock lock(mutex_);
  reserved_bytes_ -= bytes;
  unreserved_.notify_all();
}

std::shared_ptr<NamerCache::Object> NamerCache::use(const elf::FilePtr& file) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Object>& object = objects_[file];
  if (!object) object = std::make_shared<Object>();
  ++object->uses;
  return object;
}

// Every profile names its objects in turn, so the least recently used would be the next needed.
bool NamerCache::forget_until_room_for(uint64_t bytes) {
  while (!has_room_(bytes)) {
    if (objects_.empty()) return false;
    std::vector<std::pair<uint64_t, elf::FilePtr>> by_uses;
    by_uses.reserve(objects_.size());
    for (const auto& [file, object] : objects_) by_uses.emplace_back(object->uses, file);
    std::ranges::sort(by_uses);
    // Measuring is slow, so a good part goes each time.
    by_uses.resize((by_uses.size() + 3) / 4);
    for (const auto& [uses, file] : by_uses) objects_.erase(file);
  }
  return true;
}

}  // namespace unspool::symbols
