#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "symbols/dwarf/form.h"
#include "symbols/dwarf/section.h"

namespace unspool::symbols::dwarf {

// The attributes that naming needs. Standard and GNU spellings share a field.
enum class Field : uint8_t {
  name,
  linkage_name,
  low_pc,  // Of a call site, its return address.
  high_pc,
  ranges,
  origin,  // DW_AT_abstract_origin, DW_AT_specification or DW_AT_call_origin
  decl_file,
  decl_line,
  call_file,
  call_line,
  call_column,
  discriminator,
  // Of a unit's root:
  language,
  stmt_list,
  comp_dir,
  str_offsets_base,
  addr_base,
  rnglists_base,
  split_ranges_base,
  dwo_name,
  dwo_id,
  ignored,
};

// A debugging information entry.
struct Entry {
  std::array<Value, static_cast<size_t>(Field::ignored) + 1> values;

  const Value& operator[](Field field) const { return values[static_cast<size_t>(field)]; }
};

struct Abbreviation {
  uint64_t code = 0;
  uint16_t tag = 0;
  bool has_children = false;
  bool has_code = false;  // It has addresses.
  // Most entries are only stepped over, and most of those have a fixed size.
  bool is_fixed = true;
  uint32_t fixed_bytes = 0;
  uint32_t first_attribute = 0;
  uint32_t attribute_count = 0;
};

// The layouts of one unit's entries.
class Abbreviations {
 public:
  Abbreviations(Section& section, uint64_t offset, Format format);

  bool is_for(uint64_t offset, Format format) const {
    return offset == offset_ && format == format_;
  }

  // Reads the code that begins an entry. Null for the mark that ends a list of children; an unknown
  // code also fails the reader.
  const Abbreviation* begin_entry(ByteReader& reader) const;

  // One of these must follow begin_entry.
  Entry read(const Abbreviation& abbreviation, ByteReader& reader) const;
  void skip(const Abbreviation& abbreviation, ByteReader& reader) const;

  size_t bytes() const {
    return (abbreviations_.size() * sizeof(Abbreviation)) +
           (attributes_.size() * sizeof(Attribute));
  }

 private:
  struct Attribute {
    int64_t constant;  // For DW_FORM_implicit_const.
    uint16_t form;
    Field field;
    std::optional<uint8_t> size;
  };

  bool parse(ByteReader reader);

  uint64_t offset_;
  Format format_;
  std::vector<Abbreviation> abbreviations_;  // By code.
  std::vector<Attribute> attributes_;
};

}  // namespace unspool::symbols::dwarf
