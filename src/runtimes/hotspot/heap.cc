#include "runtimes/hotspot/heap.h"

#include "base/units.h"

namespace unspool::runtimes::hotspot {

Heap::Heap(const Tables& tables, const Memory& memory, const abi::hotspot_layout& layout,
           const Classes& classes)
    : memory_(memory),
      layout_(layout),
      classes_(classes),
      version_(tables.version()),
      has_compact_headers_(tables.is_on("UseCompactObjectHeaders")),
      has_narrow_classes_(tables.is_on("UseCompressedClassPointers")),
      array_length_(has_narrow_classes_ ? 12 : 16),
      super_(tables.get("Klass::_super")),
      mirror_(tables.get("Klass::_java_mirror")) {
  if (has_compact_headers_) array_length_ = 8;
  if (!has_narrow_classes_) return;
  class_base_ = memory.pointer(
      tables.get("CompressedKlassPointers::_base|CompressedKlassPointers::_narrow_klass._base|"
                 "Universe::_narrow_klass._base"));
  class_shift_ = memory.number<uint8_t>(
      tables.get("CompressedKlassPointers::_shift|CompressedKlassPointers::_narrow_klass._shift|"
                 "Universe::_narrow_klass._shift"));
}

// Before Java 23 an array's elements start at a whole word.
uint64_t Heap::array_start(uint64_t element_size) const {
  const uint64_t alignment = version_ >= 23 ? element_size : 8;
  return round_up(array_length_ + 4, alignment);
}

uint64_t Heap::class_of(Snapshot& snapshot, uint64_t object) const {
  constexpr int kClassShiftInHeader = 42;
  if (!has_narrow_classes_) return snapshot.pointer(object + 8);
  const uint64_t narrow = has_compact_headers_ ? snapshot.pointer(object) >> kClassShiftInHeader
                                               : snapshot.number<uint32_t>(object + 8);
  return narrow == 0 ? 0 : class_base_ + (narrow << (class_shift_ % 64));
}

std::optional<uint32_t> Heap::offset_in(uint64_t klass, std::string_view name) {
  constexpr size_t kMostKnown = 4096;
  constexpr int kMostSuperclasses = 16;
  if (offsets_.size() >= kMostKnown) offsets_.clear();
  const auto [entry, is_new] = offsets_.try_emplace({klass, name});
  for (int depth = 0; is_new && klass != 0 && !entry->second && depth < kMostSuperclasses;
       ++depth) {
    entry->second = classes_.field(klass, name, "");
    klass = memory_.pointer(klass + super_);
  }
  return entry->second;
}

uint64_t Heap::field(Snapshot& snapshot, uint64_t object, std::string_view name) {
  const std::optional<uint32_t> offset = offset_in(class_of(snapshot, object), name);
  return offset ? object + *offset : 0;
}

// Static fields are in the class's java.lang.Class.
uint64_t Heap::static_field(Snapshot& snapshot, uint64_t klass, std::string_view name) {
  const std::optional<uint32_t> offset = offset_in(klass, name);
  if (!offset) return 0;
  return object_in_handle(snapshot.pointer(snapshot.pointer(klass + mirror_))) + *offset;
}

uint64_t Heap::object_in_handle(uint64_t content) const {
  if (layout_.reference != abi::HOTSPOT_COLOURED) return content;
  return abi::hotspot_decode_reference(&layout_, content);
}

// A collector that has copied an object leaves the new address in the old one's header.
uint64_t Heap::reference_at(Snapshot& snapshot, uint64_t address) const {
  constexpr uint64_t kMoved = 3;
  const uint64_t object = abi::hotspot_decode_reference(&layout_, snapshot.pointer(address));
  const uint64_t header = snapshot.pointer(object);
  return (header & kMoved) == kMoved ? header & ~kMoved : object;
}

// A slot of the table holds a chain of nodes. Or it holds a tree, whose nodes are chained too, or
// says that its nodes have moved to a larger table.
std::vector<uint64_t> Heap::set_items(Snapshot& snapshot, uint64_t set) {
  constexpr size_t kMostItems = 1 << 21;
  constexpr uint32_t kMostSlots = 1 << 22;
  const uint64_t slot_size = layout_.reference == abi::HOTSPOT_COMPRESSED ? 4 : 8;
  const uint64_t map = reference(snapshot, set, "map");
  std::vector<uint64_t> items;
  size_t visited = 0;
  for (const uint64_t table :
       {reference(snapshot, map, "table"), reference(snapshot, map, "nextTable")}) {
    const auto length = table != 0 ? snapshot.number<uint32_t>(table + array_length_) : 0;
    for (uint64_t slot = 0; slot < length && length <= kMostSlots; ++slot) {
      uint64_t node = reference_at(snapshot, table + array_start(slot_size) + (slot * slot_size));
      if (node == 0) continue;
      if (const uint64_t first = field(snapshot, node, "first"))
        node = reference_at(snapshot, first);
      for (; node != 0 && ++visited < kMostItems; node = reference(snapshot, node, "next")) {
        if (const uint64_t key = reference(snapshot, node, "key")) items.push_back(key);
      }
    }
  }
  return items;
}

}  // namespace unspool::runtimes::hotspot
