#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace unspool::preload {

// Holds the addresses of the sampled blocks, so that `free` fires a probe for those alone. It takes
// no lock, so a fork or a signal can come at any time. It starts as zeros, and its pages take
// memory only as they are used.
class AddressSet {
 public:
  // This is all that most frees cost. If it returns true, call remove().
  bool may_hold(uintptr_t address) const {
    return taken_[bucket_of(address)].load(std::memory_order_relaxed) != 0;
  }

  void insert(uintptr_t address) {
    const size_t bucket = bucket_of(address);
    // A block that was freed by a way that we don't see is still here.
    if (slot_holding(address) != kSlots) return;
    uint8_t taken = taken_[bucket];
    size_t slot = 0;
    do {
      slot = std::min<size_t>(std::countr_one(taken), kSlots);
    } while (!taken_[bucket].compare_exchange_weak(taken, taken | (1 << slot)));
    if (slot == kSlots) return;
    slot_at(slot, bucket) = address;
    ++size_;
  }

  // Returns whether the address was in the set. Once a bucket has overflowed that can't be known,
  // and the answer is yes for every address of that bucket.
  bool remove(uintptr_t address) {
    const size_t bucket = bucket_of(address);
    if (address == 0) return false;
    const size_t slot = slot_holding(address);
    if (slot == kSlots) return (taken_[bucket] >> kSlots) != 0;
    slot_at(slot, bucket) = 0;
    taken_[bucket] &= ~(1 << slot);
    --size_;
    return true;
  }

  uint64_t size() const { return size_; }

 private:
  static constexpr size_t kBucketBits = 16;
  static constexpr size_t kBuckets = 1 << kBucketBits;
  static constexpr size_t kSlots = 7;

  static size_t bucket_of(uintptr_t address) {
    return (address * 0x9e3779b97f4a7c15) >> (64 - kBucketBits);
  }

  std::atomic_ref<uintptr_t> slot_at(size_t slot, size_t bucket) {
    return std::atomic_ref(addresses_[(slot * kBuckets) + bucket]);
  }

  size_t slot_holding(uintptr_t address) {
    const size_t bucket = bucket_of(address);
    const uint8_t taken = taken_[bucket];
    for (size_t slot = 0; slot < kSlots; ++slot) {
      if ((taken >> slot & 1) != 0 && slot_at(slot, bucket) == address) return slot;
    }
    return kSlots;
  }

  // Each bucket has a bit for each of its slots, and a last one that says it has overflowed.
  std::array<std::atomic<uint8_t>, kBuckets> taken_{};
  // These are plain words because the compiler refuses to construct so many atomics.
  std::array<uintptr_t, kSlots * kBuckets> addresses_{};
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace unspool::preload
