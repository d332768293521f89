#include "probes/types/rust_enums.h"

#include <algorithm>

namespace unspool::probes {
namespace {

using Scalar = RustPassing::Scalar;

// Damaged debug info may nest far more types than any program does.
constexpr size_t kMaxVisits = 4096;

std::optional<RustPassing> passing_of(const Type& type, size_t& visits);

std::vector<Type::Member> sized_members(const Type& record) {
  std::vector<Type::Member> members = record.members;
  std::erase_if(members, [](const Type::Member& member) { return member.type->size == 0; });
  return members;
}

// A record is passed as scalars if it has one or two in all.
std::optional<RustPassing> passing_of_fields(const Type& record, size_t& visits) {
  const std::vector<Type::Member> members = sized_members(record);
  if (members.size() > 2) return RustPassing();
  // These are a union's.
  if (members.size() == 2 && members[0].bit_offset == members[1].bit_offset) return std::nullopt;
  RustPassing whole;
  for (const Type::Member& member : members) {
    auto inner = passing_of(*member.type, visits);
    if (!inner || inner->scalars.empty()) return inner;
    for (Scalar& scalar : inner->scalars) scalar.offset += member.bit_offset / 8;
    std::ranges::copy(inner->scalars, std::back_inserter(whole.scalars));
  }
  std::ranges::sort(whole.scalars, {}, &Scalar::offset);
  return whole.scalars.size() <= 2 ? whole : RustPassing();
}

// The tag and the data are a pair if each variant has at most one scalar, and all those are alike.
std::optional<RustPassing> passing_with_tag(const Type& type, size_t& visits) {
  RustPassing pair{{{type.tag.bit_offset / 8, type.tag.type->size}}};
  for (const Type::Variant& variant : type.variants) {
    if (sized_members(*variant.fields).empty()) continue;
    const auto data = passing_of_fields(*variant.fields, visits);
    if (!data) return std::nullopt;
    if (data->scalars.size() != 1) return RustPassing();
    if (pair.scalars.size() == 1) pair.scalars.push_back(data->scalars[0]);
    if (pair.scalars[1] != data->scalars[0]) return RustPassing();
  }
  return pair;
}

std::optional<RustPassing> passing_of_variants(const Type& type, size_t& visits) {
  if (type.tag.type == nullptr) return passing_of_fields(*type.variants[0].fields, visits);
  const auto untagged = std::ranges::find_if(
      type.variants, [](const Type::Variant& variant) { return !variant.tag; });
  if (untagged == type.variants.end()) return passing_with_tag(type, visits);
  // The other variants hide in values that this one can't have. It keeps its own representation if
  // they have no data.
  const bool is_alone = std::ranges::all_of(type.variants, [&](const Type::Variant& variant) {
    return &variant == &*untagged || sized_members(*variant.fields).empty();
  });
  return is_alone ? passing_of_fields(*untagged->fields, visits) : RustPassing();
}

std::optional<RustPassing> passing_of(const Type& type, size_t& visits) {
  if (++visits > kMaxVisits) return std::nullopt;
  if (type.is_scalar()) return RustPassing{{{0, type.size, type.kind == Type::Kind::floating}}};
  if (!type.variants.empty()) return passing_of_variants(type, visits);
  if (type.kind == Type::Kind::record) return passing_of_fields(type, visits);
  return type.kind == Type::Kind::array ? std::optional(RustPassing()) : std::nullopt;
}

}  // namespace

std::optional<RustPassing> passing_of_enum(const Type& type) {
  size_t visits = 0;
  return passing_of(type, visits);
}

}  // namespace unspool::probes
