#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtimes/hotspot/tables.h"

namespace unspool::runtimes::hotspot {

// Turns the JVM's "modified UTF-8" into the standard kind. It writes a character outside the Basic
// Multilingual Plane as two surrogates, and the character zero as two bytes.
std::string from_modified_utf8(ByteSpan text);

// Reads what the JVM knows of its classes. A class is the address of its InstanceKlass. Only the
// thread that handles records calls it.
class Classes {
 public:
  Classes(const Tables& tables, const Memory& memory);

  // These return an empty text if they can't read one.
  std::string name_of(uint64_t klass) const;  // Such as "java/util/Map$Entry".
  std::string constant(uint64_t pool, uint16_t index) const;
  std::string source_file(uint64_t klass, uint64_t pool) const;

  // Returns one of the classes that the JVM itself depends on, or zero.
  uint64_t well_known(std::string_view name) const;
  // Returns the offset in an object of a field that the class declares. `type` is a prefix of the
  // field's descriptor.
  std::optional<uint32_t> field(uint64_t klass, std::string_view name, std::string_view type) const;
  uint32_t instance_size(uint64_t klass) const;

 private:
  struct Field {
    uint16_t name = 0;  // An index in the constant pool, as `type` is.
    uint16_t type = 0;
    uint32_t offset = 0;
  };

  std::string symbol(uint64_t address) const;
  Bytes array(uint64_t address, size_t element_size) const;
  std::vector<Field> fields_in_array(uint64_t klass) const;
  std::vector<Field> fields_in_stream(uint64_t klass) const;

  const Memory& memory_;
  int version_;
  uint64_t symbol_length_, symbol_text_;
  uint64_t pool_size_;
  uint64_t name_, layout_helper_, pool_;
  uint64_t source_file_;
  bool is_source_file_in_pool_;
  uint64_t fields_;
  std::optional<uint64_t> field_count_;  // A JVM without this keeps its fields in a stream.
  uint64_t well_known_;
};

}  // namespace unspool::runtimes::hotspot
