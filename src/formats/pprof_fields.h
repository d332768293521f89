#pragma once

#include <array>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace unspool::formats::pprof {

// Reads a message that may be damaged. protozero only asserts that a field has the type asked for,
// so this checks it first.
template <class Field>
class FieldReader {
 public:
  explicit FieldReader(std::string_view message) : reader_(message.data(), message.size()) {}

  bool next() { return reader_.next(); }
  Field field() const { return static_cast<Field>(reader_.tag()); }
  size_t bytes_left() const { return reader_.length(); }
  void skip() { reader_.skip(); }

  uint64_t number() {
    expect(protozero::pbf_wire_type::varint);
    return reader_.get_uint64();
  }

  std::string_view bytes() {
    expect(protozero::pbf_wire_type::length_delimited);
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  // A repeated number comes packed or one at a time.
  void append_numbers(std::vector<uint64_t>& numbers, size_t limit) {
    if (reader_.wire_type() == protozero::pbf_wire_type::varint) {
      numbers.push_back(number());
    } else {
      const std::string_view packed = bytes();
      for (const char* at = packed.begin(); at != packed.end() && numbers.size() <= limit;) {
        numbers.push_back(protozero::decode_varint(&at, packed.end()));
      }
    }
    if (numbers.size() > limit) {
      throw Error(ErrorKind::bad_input, "a list is longer than the limit of {}", limit);
    }
  }

 private:
  void expect(protozero::pbf_wire_type type) const {
    if (reader_.wire_type() != type) {
      throw Error(ErrorKind::bad_input, "field {} has the wrong type", reader_.tag());
    }
  }

  protozero::pbf_reader reader_;
};

// A message of nothing but numbers, as most of pprof's are.
template <class Field>
class Numbers {
 public:
  explicit Numbers(std::string_view message) {
    for (FieldReader<size_t> reader(message); reader.next();) {
      if (const size_t field = reader.field(); field < values_.size()) {
        values_[field] = reader.number();
      } else {
        reader.skip();
      }
    }
  }

  uint64_t operator[](Field field) const { return values_[static_cast<size_t>(field)]; }

 private:
  std::array<uint64_t, static_cast<size_t>(Field::last) + 1> values_{};
};

}  // namespace unspool::formats::pprof
