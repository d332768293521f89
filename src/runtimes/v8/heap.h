#pragma once

#include <functional>
#include <string>

#include "runtimes/memory.h"
#include "runtimes/v8/layout.h"

namespace unspool::runtimes::v8 {

// Reads V8's objects while the process runs. An object is its address plus one, as V8 has it. The
// collector may have moved any, so callers check types, and what makes no sense gives nothing.
class Heap {
 public:
  // Is given some of a string's characters, and the bytes in each.
  using CharacterVisitor = std::function<void(ByteSpan characters, uint16_t width)>;

  Heap(const Layouts& layouts, Memory memory) : layouts_(layouts), memory_(memory) {}

  const abi::v8_layout& walker() const { return layouts_.walker; }
  const ObjectLayout& at() const { return layouts_.objects; }
  const Memory& memory() const { return memory_; }

  uint64_t field(uint64_t object, uint64_t offset) const {
    return memory_.pointer(object - 1 + offset);
  }
  // For a field that holds a small integer.
  int32_t integer(uint64_t object, uint64_t offset) const {
    return static_cast<int32_t>(field(object, offset) >> 32);
  }
  // Returns abi::V8_NO_TYPE unless `value` is an object.
  uint16_t type_of(uint64_t value) const;
  uint16_t type_by_map(uint64_t map) const;

  // Returns the bytes of an array that has them at `start`, or none if they are too many.
  Bytes bytes_of(uint64_t array, uint64_t start = 16) const;
  // Returns false unless `string` is one, and its first `most` characters could be read.
  bool visit_characters(uint64_t string, uint64_t most, const CharacterVisitor& visit) const;
  // Returns a name in UTF-8, as the kernel would have sent it. It is empty unless it is a string.
  std::string name_in(uint64_t string) const;

 private:
  const Layouts& layouts_;
  Memory memory_;
};

}  // namespace unspool::runtimes::v8
