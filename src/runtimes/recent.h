#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <utility>

namespace unspool::runtimes {

// A cache that keeps what was used lately. Whenever `budget` bytes have been added or used, it
// forgets the entries that were not among those, so it holds at most twice that.
template <class Value>
class Recent {
 public:
  explicit Recent(size_t budget) : budget_(budget) {}

  // The result may be null. It is valid until the next call of find() or add().
  Value* find(uint64_t key) {
    if (const auto found = young_.find(key); found != young_.end()) return &found->second;
    auto old = old_.extract(key);
    return old ? &add(key, std::move(old.mapped())) : nullptr;
  }

  Value& add(uint64_t key, Value value) {
    if (bytes_ > budget_) {
      old_ = std::exchange(young_, {});
      bytes_ = 0;
    }
    bytes_ += value.bytes();
    return young_[key] = std::move(value);
  }

  // Says that an entry has grown.
  void charge(size_t bytes) { bytes_ += bytes; }

 private:
  size_t budget_;
  size_t bytes_ = 0;
  absl::node_hash_map<uint64_t, Value> young_;
  absl::node_hash_map<uint64_t, Value> old_;
};

}  // namespace unspool::runtimes
