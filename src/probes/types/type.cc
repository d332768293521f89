#include "probes/types/type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace unspool::probes {
namespace {

Type scalar(Type::Kind kind, std::string name, uint64_t size, bool is_signed) {
  return {.kind = kind,
          .name = std::move(name),
          .size = size,
          .alignment = size,
          .is_signed = is_signed};
}

}  // namespace

const Type* void_type() {
  static const Type kType{.name = "void"};
  return &kType;
}

const Type* integer_type(uint64_t size, bool is_signed) {
  static const auto kTypes = [] {
    std::array<Type, 8> types;
    for (size_t i = 0; i < types.size(); ++i) {
      const uint64_t bytes = uint64_t{1} << (i / 2);
      types[i] = scalar(Type::Kind::integer, fmt::format("{}{}", i % 2 ? 's' : 'u', bytes * 8),
                        bytes, i % 2 == 1);
    }
    return types;
  }();
  return &kTypes.at((static_cast<size_t>(std::countr_zero(size)) * 2) + (is_signed ? 1 : 0));
}

const Type* float_type(uint64_t size) {
  static const Type kFloat = scalar(Type::Kind::floating, "float", 4, true);
  static const Type kDouble = scalar(Type::Kind::floating, "double", 8, true);
  return size == 4 ? &kFloat : &kDouble;
}

const Type* character_type() {
  static const Type kType = scalar(Type::Kind::character, "char", 1, true);
  return &kType;
}

const Type* void_pointer_type() {
  static const Type kType{.kind = Type::Kind::pointer,
                          .name = "void *",
                          .size = 8,
                          .alignment = 8,
                          .pointee = void_type};
  return &kType;
}

const Type* text_type() {
  static const Type kType{.kind = Type::Kind::array, .name = "char[]", .element = character_type()};
  return &kType;
}

const Type* untyped_word() {
  static const Type kType = scalar(Type::Kind::integer, "", 8, true);
  return &kType;
}

std::optional<Type::Member> find_member(const Type& record, std::string_view name) {
  const auto own = std::ranges::find(record.members, name, &Type::Member::name);
  if (own != record.members.end()) return *own;
  for (const Type::Member& member : record.members) {
    if (!member.name.empty()) continue;
    if (auto inner = find_member(*member.type, name)) {
      inner->bit_offset += member.bit_offset;
      return inner;
    }
  }
  return std::nullopt;
}

bool is_tuple(const Type& record) {
  return !record.members.empty() && record.members.front().name == "__0";
}

std::vector<std::string> member_names(const Type& record) {
  std::vector<std::string> names;
  names.reserve(record.variants.size());
  for (const Type::Variant& variant : record.variants) names.push_back(variant.name);
  for (const Type::Member& member : record.members) {
    if (member.name.empty()) {
      std::ranges::move(member_names(*member.type), std::back_inserter(names));
    } else {
      names.push_back(member.name);
    }
  }
  return names;
}

std::string declaration(std::string_view type_name, std::string_view name) {
  const bool joined =
      type_name.empty() || name.empty() || type_name.ends_with('*') || type_name.ends_with('&');
  return fmt::format("{}{}{}", type_name, joined ? "" : " ", name);
}

}  // namespace unspool::probes
