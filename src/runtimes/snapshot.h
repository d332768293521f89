#pragma once

#include <absl/container/flat_hash_map.h>

#include "runtimes/memory.h"

namespace unspool::runtimes {

// Reads a process's memory a page at a time, and each page only once. That takes far fewer system
// calls to follow many small objects, which lie close together. Pages are read at different
// moments, so what they say must be checked against a later snapshot.
class Snapshot {
 public:
  explicit Snapshot(Memory memory) : memory_(memory) {}

  // The process decides how many objects there are to follow, so a snapshot allows only so many
  // reads. They are enough for over 100,000 tasks.
  bool is_used_up() const { return reads_left_ <= 0; }

  // What can't be read gives zeros, as does everything once the snapshot is used up.
  void read(uint64_t address, std::span<uint8_t> out);
  Bytes bytes(uint64_t address, size_t size) {
    Bytes read_bytes(size);
    read(address, read_bytes);
    return read_bytes;
  }

  template <class Number>
  Number number(uint64_t address) {
    Number value{};
    read(address, {reinterpret_cast<uint8_t*>(&value), sizeof value});
    return value;
  }
  uint64_t pointer(uint64_t address) { return number<uint64_t>(address); }

 private:
  Memory memory_;
  int64_t reads_left_ = 30'000'000;
  absl::flat_hash_map<uint64_t, Bytes> pages_;
};

}  // namespace unspool::runtimes
