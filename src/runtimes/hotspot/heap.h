#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "bpf/runtimes/hotspot/layout.h"
#include "runtimes/hotspot/classes.h"
#include "runtimes/snapshot.h"

namespace unspool::runtimes::hotspot {

// Reads Java's objects by the names of their fields. An object is its address, which a collection
// may change at any time, so what makes no sense gives zero or nothing. Only the thread that
// handles records calls it.
class Heap {
 public:
  Heap(const Tables& tables, const Memory& memory, const abi::hotspot_layout& layout,
       const Classes& classes);

  uint64_t class_of(Snapshot& snapshot, uint64_t object) const;
  // Returns the address of a field, which the object's class may have inherited, or else zero.
  // `name` must be a literal.
  uint64_t field(Snapshot& snapshot, uint64_t object, std::string_view name);
  uint64_t static_field(Snapshot& snapshot, uint64_t klass, std::string_view name);
  // Returns the object that the field at `address` refers to.
  uint64_t reference_at(Snapshot& snapshot, uint64_t address) const;
  uint64_t reference(Snapshot& snapshot, uint64_t object, std::string_view name) {
    return reference_at(snapshot, field(snapshot, object, name));
  }
  // The JVM refers to objects through handles, which are never compressed.
  uint64_t object_in_handle(uint64_t content) const;

  // Returns the items of a set from ConcurrentHashMap.newKeySet().
  std::vector<uint64_t> set_items(Snapshot& snapshot, uint64_t set);

  // In an array: the offsets of its length and of its first element.
  uint64_t array_length() const { return array_length_; }
  uint64_t array_start(uint64_t element_size) const;

 private:
  std::optional<uint32_t> offset_in(uint64_t klass, std::string_view name);

  const Memory& memory_;
  const abi::hotspot_layout& layout_;
  const Classes& classes_;
  int version_;
  bool has_compact_headers_;
  bool has_narrow_classes_;
  uint64_t class_base_ = 0;
  uint8_t class_shift_ = 0;
  uint64_t array_length_;
  uint64_t super_, mirror_;
  absl::flat_hash_map<std::pair<uint64_t, std::string_view>, std::optional<uint32_t>> offsets_;
};

}  // namespace unspool::runtimes::hotspot
