#include "runtimes/hotspot/classes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "bpf/runtimes/walker.h"
#include "runtimes/characters.h"
#include "runtimes/hotspot/packed_numbers.h"

namespace unspool::runtimes::hotspot {

std::string from_modified_utf8(ByteSpan text) {
  std::vector<uint16_t> units;
  for (ByteReader reader(text); !reader.at_end();) {
    const auto lead = reader.read<uint8_t>();
    const int more = int{lead >= 0xc0} + int{lead >= 0xe0};
    uint32_t unit = more == 0 ? lead : lead & (0x3fU >> more);
    for (int index = 0; index < more; ++index) unit = (unit << 6) | (reader.read<uint8_t>() & 0x3f);
    units.push_back(static_cast<uint16_t>(unit));
  }
  std::string standard;
  append_characters(standard, {reinterpret_cast<const uint8_t*>(units.data()), 2 * units.size()},
                    2);
  return standard;
}

Classes::Classes(const Tables& tables, const Memory& memory)
    : memory_(memory),
      version_(tables.version()),
      symbol_length_(tables.get("Symbol::_length")),
      symbol_text_(tables.get("Symbol::_body")),
      pool_size_(tables.get("ConstantPool")),
      name_(tables.get("Klass::_name")),
      layout_helper_(tables.get("Klass::_layout_helper")),
      pool_(tables.get("InstanceKlass::_constants")),
      source_file_(tables.get(
          "ConstantPool::_source_file_name_index|InstanceKlass::_source_file_name_index")),
      is_source_file_in_pool_(tables.find("ConstantPool::_source_file_name_index").has_value()),
      fields_(tables.get("InstanceKlass::_fieldinfo_stream|InstanceKlass::_fields")),
      field_count_(tables.find("InstanceKlass::_java_fields_count")),
      well_known_(tables.get(
          "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]|"
          "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]")) {}

std::string Classes::symbol(uint64_t address) const {
  constexpr size_t kUsualSize = 160;
  Bytes bytes = memory_.bytes(address, kUsualSize);
  const size_t length =
      std::min<size_t>(number_at<uint16_t>(bytes, symbol_length_), abi::MAX_NAME_LENGTH);
  if (symbol_text_ + length > kUsualSize) bytes = memory_.bytes(address, symbol_text_ + length);
  ByteReader reader(bytes);
  reader.seek(symbol_text_);
  const ByteSpan text = reader.take(length);
  // A symbol never holds a zero byte, but most other memory does.
  return std::ranges::count(text, 0) == 0 ? from_modified_utf8(text) : "";
}

std::string Classes::name_of(uint64_t klass) const {
  return symbol(memory_.pointer(klass + name_));
}

std::string Classes::constant(uint64_t pool, uint16_t index) const {
  if (index == 0) return {};
  return symbol(memory_.pointer(pool + pool_size_ + (sizeof(uint64_t) * index)));
}

std::string Classes::source_file(uint64_t klass, uint64_t pool) const {
  return constant(
      pool, memory_.number<uint16_t>((is_source_file_in_pool_ ? pool : klass) + source_file_));
}

uint64_t Classes::well_known(std::string_view name) const {
  // They are an array that starts with Object. Those that we want come early in it.
  constexpr size_t kSearched = 80;
  const Bytes array = memory_.bytes(well_known_, kSearched * sizeof(uint64_t));
  for (ByteReader reader(array); !reader.at_end();) {
    const auto klass = reader.read<uint64_t>();
    if (klass != 0 && name_of(klass) == name) return klass;
  }
  return 0;
}

Bytes Classes::array(uint64_t address, size_t element_size) const {
  constexpr uint32_t kLongest = 8192;
  const uint32_t length = std::min(memory_.number<uint32_t>(address), kLongest);
  return memory_.bytes(address + sizeof length, length * element_size);
}

std::vector<Classes::Field> Classes::fields_in_array(uint64_t klass) const {
  const Bytes words = array(memory_.pointer(klass + fields_), sizeof(uint16_t));
  ByteReader reader(words);
  std::vector<Field> fields;
  for (auto left = memory_.number<uint16_t>(klass + field_count_.value_or(0)); left > 0; --left) {
    const auto [access, name, type, value, low, high] = reader.read<std::array<uint16_t, 6>>();
    constexpr int kTagBits = 2;
    if (reader.ok()) fields.push_back({name, type, ((uint32_t{high} << 16) | low) >> kTagBits});
  }
  return fields;
}

std::vector<Classes::Field> Classes::fields_in_stream(uint64_t klass) const {
  const Bytes stream = array(memory_.pointer(klass + fields_), 1);
  PackedNumbers numbers(stream, version_);
  std::vector<Field> fields;
  uint32_t left = numbers.next();
  numbers.next();  // The number of fields that the JVM has added after the class's own.
  for (; left > 0 && numbers.ok(); --left) {
    fields.push_back({static_cast<uint16_t>(numbers.next()), static_cast<uint16_t>(numbers.next()),
                      numbers.next()});
    numbers.next();  // The access flags.
    // Three flags each add a number: an initial value, a generic type and a contention group.
    const uint32_t flags = numbers.next();
    for (const uint32_t flag : {1U, 4U, 16U}) {
      if ((flags & flag) != 0) numbers.next();
    }
  }
  return fields;
}

std::optional<uint32_t> Classes::field(uint64_t klass, std::string_view name,
                                       std::string_view type) const {
  const uint64_t pool = memory_.pointer(klass + pool_);
  for (const Field& field : field_count_ ? fields_in_array(klass) : fields_in_stream(klass)) {
    if (constant(pool, field.name) == name && constant(pool, field.type).starts_with(type)) {
      return field.offset;
    }
  }
  return std::nullopt;
}

uint32_t Classes::instance_size(uint64_t klass) const {
  return memory_.number<uint32_t>(klass + layout_helper_) & ~7U;  // The low bits are flags.
}

}  // namespace unspool::runtimes::hotspot
