#include "probes/types/dwarf/sequences.h"

#include <re2/re2.h>

#include <algorithm>

namespace unspool::probes::dwarf {
namespace {

using Sequence = Type::Sequence;
using Layout = Sequence::Layout;

constexpr size_t kMaxDepth = 64;

// The first pointer in `type`, however deeply it is wrapped.
std::optional<Type::Member> first_pointer(const Type& type, size_t& visits) {
  for (const Type::Member& member : type.members) {
    if (member.type->kind == Type::Kind::pointer) return member;
    if (++visits > kMaxDepth) break;
    if (auto inner = first_pointer(*member.type, visits)) {
      inner->bit_offset += member.bit_offset;
      return inner;
    }
  }
  return std::nullopt;
}

// Describes a record that has a pointer, and a member with one of the usual names for a length.
std::optional<Sequence> by_members(const Type& type, bool is_text) {
  size_t visits = 0;
  const auto pointer = first_pointer(type, visits);
  for (const char* name : {"len", "length", "_M_string_length", "_M_len", "__size_", "__size"}) {
    if (const auto length = pointer ? find_member(type, name) : std::nullopt)
      return Sequence{pointer->type, pointer->bit_offset / 8, length->bit_offset / 8, is_text};
  }
  return std::nullopt;
}

// Named types and the shapes of generic code have other names, so only the kind tells.
std::optional<Sequence> go_sequence(const Die& record, const Type& type) {
  constexpr unsigned kKindAttribute = 0x2900;
  constexpr uint64_t kSlice = 23;
  constexpr uint64_t kString = 24;
  const auto kind = record.number(kKindAttribute);
  return kind == kSlice || kind == kString ? by_members(type, kind == kString) : std::nullopt;
}

std::optional<Sequence> rust_sequence(const Die& record, const Type& type, Types& types) {
  const std::string_view name = record.name();
  if (name == "String" && type.members.size() == 1 && type.members[0].name == "vec") {
    auto bytes = type.members[0].type->sequence;
    if (bytes) bytes->is_text = true;
    return bytes;
  }
  if (name == "&str" || name == "&mut str") return by_members(type, true);
  if (name.starts_with("&[") || name.starts_with("&mut [")) return by_members(type, false);
  auto vector = name.starts_with("Vec<") ? by_members(type, false) : std::nullopt;
  for (const Die& child : vector ? record.children() : std::vector<Die>()) {
    // The pointer in a Vec is untyped, so the element type comes from the parameter T.
    if (child.tag() != DW_TAG_template_type_parameter || child.name() != "T") continue;
    Type typed = *void_pointer_type();
    typed.pointee = [&types, child] { return types.type_of(child); };
    vector.value().pointer = types.keep(std::move(typed));
  }
  return vector;
}

Sequence libcxx_string(bool has_pointer_first) {
  return has_pointer_first ? Sequence{void_pointer_type(), 0, 8, true, Layout::long_or_short}
                           : Sequence{void_pointer_type(), 16, 8, true, Layout::short_or_long};
}

Sequence old_libstdcxx_string() { return {void_pointer_type(), 0, 0, true, Layout::length_before}; }

std::optional<Sequence> cxx_string(const Die& record, const Type& type) {
  if (auto plain = by_members(type, true)) return plain;
  if (find_member(type, "_M_dataplus") && type.size == 8) return old_libstdcxx_string();
  const std::vector<Die> children = record.children();
  const auto long_form = std::ranges::find(children, "__long", &Die::name);
  if (long_form == children.end() || long_form->has_own(DW_AT_declaration)) {
    const auto declared = declared_string(record.qualified_name());
    return declared && declared->size == type.size ? declared->sequence : std::nullopt;
  }
  // An allocator with a state of its own would move the flag away from the end.
  constexpr uint64_t kPlainSize = 24;
  const std::vector<Die> members = long_form->children();
  const auto first = std::ranges::find(members, DW_TAG_member, &Die::tag);
  const bool has_pointer_first = first != members.end() && first->name() == "__data_";
  if (has_pointer_first && type.size != kPlainSize) return std::nullopt;
  return libcxx_string(has_pointer_first);
}

}  // namespace

std::optional<Sequence> sequence_of(const Die& record, const Type& converted, Types& types) {
  if (is_go(record.unit())) return go_sequence(record, converted);
  if (is_rust(record.unit())) return rust_sequence(record, converted, types);
  if (record.name().starts_with("basic_string_view<char,")) return by_members(converted, true);
  return record.name().starts_with("basic_string<char,") ? cxx_string(record, converted)
                                                         : std::nullopt;
}

std::optional<Type> declared_string(std::string_view name) {
  static const RE2 kString(R"(std::(\w+::)?basic_string<char, std::(?:\w+::)?char_traits<char>, )"
                           R"(std::(?:\w+::)?allocator<char> ?>)");
  std::string abi;
  if (!RE2::FullMatch({name.data(), name.size()}, kString, &abi)) return std::nullopt;
  const auto string = [](uint64_t size, const Sequence& sequence) {
    return Type{.kind = Type::Kind::record,
                .size = size,
                .alignment = 8,
                .is_passed_by_address = true,
                .sequence = sequence};
  };
  if (abi.empty()) return string(8, old_libstdcxx_string());
  if (abi == "__cxx11::") return string(32, {void_pointer_type(), 0, 8, true});
  if (abi == "__1::" || abi == "__ndk1::") return string(24, libcxx_string(false));
  if (abi == "__2::" || abi == "__Cr::") return string(24, libcxx_string(true));
  return std::nullopt;
}

}  // namespace unspool::probes::dwarf
