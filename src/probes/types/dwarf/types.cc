#include "probes/types/dwarf/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "probes/types/dwarf/classes.h"
#include "probes/types/dwarf/sequences.h"

namespace unspool::probes::dwarf {
namespace {

constexpr int kMaxDepth = 64;
constexpr uint64_t kMaxSize = uint64_t{1} << 40;

bool is_record(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

std::string spelling(const std::optional<Die>& die, int depth = 0) {
  if (!die || depth > kMaxDepth) return "void";
  std::string name(die->name());
  const int tag = die->tag();
  const auto language = die->unit().number(DW_AT_language);
  const bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
                    language == DW_LANG_C11;
  if (is_record(tag) || tag == DW_TAG_enumeration_type) {
    const char* keyword = tag == DW_TAG_union_type ? "union" : is_record(tag) ? "struct" : "enum";
    return is_c || name.empty() ? declaration(keyword, name) : name;
  }
  if (!name.empty()) return name;
  if (tag == DW_TAG_subroutine_type) return "function";
  std::string inner = spelling(die->reference(DW_AT_type), depth + 1);
  switch (tag) {
    case DW_TAG_pointer_type: return declaration(inner, "*");
    case DW_TAG_reference_type: return declaration(inner, "&");
    case DW_TAG_rvalue_reference_type: return declaration(inner, "&&");
    case DW_TAG_const_type:
      return inner.ends_with('*') || inner.ends_with('&') ? inner : "const " + inner;
    case DW_TAG_array_type: return inner + "[]";
    default: return inner;
  }
}

Type base_type(const Die& die) {
  const uint64_t size = die.number(DW_AT_byte_size).value_or(0);
  const uint64_t encoding = die.number(DW_AT_encoding).value_or(0);
  Type type{.kind = Type::Kind::integer,
            .name = std::string(die.name()),
            .size = size,
            .alignment = std::clamp<uint64_t>(size, 1, 16),
            .is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char};
  switch (encoding) {
    case DW_ATE_boolean: type.kind = Type::Kind::boolean; break;
    case DW_ATE_float: type.kind = Type::Kind::floating; break;
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char:
      if (type.name == "char") type.kind = Type::Kind::character;
      break;
    case DW_ATE_signed:
    case DW_ATE_unsigned:
    case DW_ATE_UTF: break;
    default: type.kind = Type::Kind::opaque;
  }
  if (type.name == "()") type.kind = Type::Kind::record;  // Rust's unit is a tuple of nothing.
  return type;
}

std::optional<uint64_t> member_bit_offset(const Die& member, const Type& type) {
  if (const auto bits = member.number(DW_AT_data_bit_offset)) return bits;
  uint64_t offset = 0;
  if (auto location = member.attribute(DW_AT_data_member_location)) {
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_getlocation(&*location, &operations, &count) != 0 || count != 1 ||
        operations[0].atom != DW_OP_plus_uconst) {
      return std::nullopt;  // This is a virtual base, whose offset is known only at run time.
    }
    offset = operations[0].number * 8;
  }
  // Before DWARF 4, bits count from the top of the storage unit.
  if (const auto from_top = member.number(DW_AT_bit_offset)) {
    offset += (member.number(DW_AT_byte_size).value_or(type.size) * 8) - *from_top -
              member.number(DW_AT_bit_size).value_or(0);
  }
  return offset;
}

// Rust has enums without variants, such as Infallible, and nothing can hold one of those.
bool can_exist(const Type& fields) {
  return std::ranges::none_of(fields.members, [](const Type::Member& member) {
    return member.type->kind == Type::Kind::opaque && member.type->size == 0;
  });
}

}  // namespace

bool is_go(const Die& unit) { return unit.number(DW_AT_language) == DW_LANG_Go; }
bool is_rust(const Die& unit) { return unit.number(DW_AT_language) == DW_LANG_Rust; }

const Type* Types::type_of(const Die& owner) {
  const auto die = owner.reference(DW_AT_type);
  return die ? get(*die) : void_type();
}

void Types::substitute(const Die& name, const Die& real) { converted_[name.key()] = get(real); }

std::optional<Die> Types::with_go_descriptor(uint64_t descriptor) {
  constexpr unsigned kGoRuntimeType = 0x2904;
  if (go_types_.empty()) {
    for (const Die& unit : reader_.units()) {
      for (const Die& die : is_go(unit) ? unit.children() : std::vector<Die>()) {
        auto attribute = die.own_attribute(kGoRuntimeType);
        Dwarf_Addr address = 0;
        if (attribute && dwarf_formaddr(&*attribute, &address) == 0)
          go_types_.emplace(address, die);
      }
    }
  }
  const auto found = go_types_.find(descriptor);
  return found != go_types_.end() && descriptor != 0 ? std::optional(found->second) : std::nullopt;
}

const Type* Types::get(const Die& die) {
  if (depth_ > kMaxDepth) return void_type();
  // The type counts as void until it is converted, so damaged DWARF can't make it contain itself.
  const auto [known, added] = converted_.try_emplace(die.key(), void_type());
  if (!added) return known->second;
  ++depth_;
  Type type = convert(die);
  --depth_;
  if (type.size > kMaxSize) type = {.name = type.name};
  if (const auto alignment = die.number(DW_AT_alignment);
      alignment && die.tag() != DW_TAG_typedef) {
    type.alignment = std::clamp<uint64_t>(*alignment, 1, kMaxSize);
  }
  return converted_[die.key()] = keep(std::move(type));
}

Type Types::convert(const Die& die) {
  if (const auto in_type_unit = die.reference(DW_AT_signature)) return *get(*in_type_unit);
  Type type;
  switch (die.tag()) {
    case DW_TAG_base_type:
      type = base_type(die);
      if (die.number(DW_AT_encoding) == DW_ATE_complex_float) {
        const uint64_t half = type.size / 2;
        const Type* part = keep({.kind = Type::Kind::floating,
                                 .name = half > 8 ? "long double" : "float",
                                 .size = half,
                                 .alignment = std::max<uint64_t>(half, 1)});
        type = {.kind = Type::Kind::array,
                .size = type.size,
                .alignment = part->alignment,
                .is_complex = true,
                .element = part,
                .count = 2};
      }
      break;
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: type = *type_of(die); break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      type = *void_pointer_type();
      type.is_reference = die.tag() != DW_TAG_pointer_type || die.name().starts_with('&');
      type.pointee = [this, die] { return type_of(die); };
      break;
    case DW_TAG_unspecified_type:
      if (die.name() == "decltype(nullptr)") type = *void_pointer_type();
      break;
    case DW_TAG_subroutine_type:
      if (is_go(die.unit())) type = *void_pointer_type();  // A Go func is a pointer to a closure.
      break;
    case DW_TAG_array_type: return array(die);
    case DW_TAG_enumeration_type: type = enumeration(die); break;
    default:
      if (is_record(die.tag()))
        type = die.has_own(DW_AT_declaration) ? declared_record(die) : record(die);
  }
  type.name = spelling(die);
  return type;
}

Type Types::array(const Die& die) {
  std::vector<uint64_t> counts;
  for (const Die& range : die.children()) {
    if (range.tag() != DW_TAG_subrange_type || counts.size() == kMaxDepth) continue;
    counts.push_back(range.number(DW_AT_count)
                         .value_or(range.number(DW_AT_upper_bound).value_or(UINT64_MAX) + 1));
  }
  const Type* result = type_of(die);
  const std::string element_name = result->name;
  std::string bounds;
  std::ranges::reverse(counts);
  for (const uint64_t count : counts) {
    if (count > kMaxSize / std::max<uint64_t>(result->size, 1)) return {.name = spelling(die)};
    bounds.insert(0, count == 0 ? "[]" : fmt::format("[{}]", count));
    result = keep({.kind = Type::Kind::array,
                   .name = element_name + bounds,
                   .size = count * result->size,
                   .alignment = result->alignment,
                   .is_passed_by_address = result->is_passed_by_address,
                   .element = result,
                   .count = count});
  }
  Type type = *result;
  if (!die.name().empty()) type.name = die.name();
  type.is_vector = die.flag(DW_AT_GNU_vector);
  if (type.is_vector) type.alignment = std::max<uint64_t>(type.size, 1);
  return type;
}

Type Types::enumeration(const Die& die) {
  const Type* underlying = type_of(die);
  const uint64_t size = die.number(DW_AT_byte_size).value_or(underlying->size);
  Type type{.kind = Type::Kind::enumeration,
            .size = size,
            .alignment = std::clamp<uint64_t>(size, 1, 16),
            .is_signed = underlying->is_signed};
  for (const Die& value : die.children()) {
    const auto number = value.number(DW_AT_const_value);
    if (value.tag() != DW_TAG_enumerator || !number) continue;
    type.enumerators.emplace_back(value.name(), static_cast<int64_t>(*number));
  }
  return type;
}

Type Types::record(const Die& die) {
  Type type{.kind = Type::Kind::record, .size = die.number(DW_AT_byte_size).value_or(0)};
  bool is_packed = false;
  for (const Die& child : die.children()) {
    const int tag = child.tag();
    if (tag == DW_TAG_variant_part) {
      add_variants(child, type);
      return type.variants.empty() ? Type{.size = type.size} : type;
    }
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || child.has_own(DW_AT_declaration))
      continue;
    const Type* member = type_of(child);
    const auto offset = member_bit_offset(child, *member);
    const uint64_t bits = child.number(DW_AT_bit_size).value_or(0);
    if (!offset || *offset / 8 > type.size || bits > 128) continue;
    type.members.push_back(
        {std::string(child.name()), member, *offset, static_cast<uint32_t>(bits)});
    type.alignment = std::max({type.alignment, member->alignment,
                               std::min(child.number(DW_AT_alignment).value_or(1), kMaxSize)});
    is_packed = is_packed || (bits == 0 && *offset / 8 % member->alignment != 0);
  }
  if (is_packed || type.size % type.alignment != 0) type.alignment = 1;
  type.is_passed_by_address = is_passed_by_address(die, type);
  type.sequence = sequence_of(die, type, *this);
  return type;
}

void Types::add_variants(const Die& part, Type& type) {
  if (const auto tag = part.reference(DW_AT_discr)) {
    const Type* number = type_of(*tag);
    const auto offset = member_bit_offset(*tag, *number);
    if (!offset || !number->is_scalar() || !std::has_single_bit(number->size)) return;
    type.tag = {.type = integer_type(number->size, false), .bit_offset = *offset};
  }
  for (const Die& variant : part.children()) {
    const std::vector<Die> members = variant.children();
    if (variant.tag() != DW_TAG_variant || members.size() != 1) continue;
    auto tag = variant.number(DW_AT_discr_value);
    if (tag && type.tag.type != nullptr) *tag &= UINT64_MAX >> (64 - (type.tag.type->size * 8));
    const Type* fields = type_of(members[0]);
    type.variants.push_back({std::string(members[0].name()), tag, fields});
    type.alignment = std::max(type.alignment, fields->alignment);
  }
  // Without a tag, all but one of the variants can't exist.
  if (type.tag.type == nullptr && type.variants.size() > 1) {
    std::erase_if(type.variants,
                  [](const Type::Variant& variant) { return !can_exist(*variant.fields); });
    if (type.variants.size() > 1) type.variants.clear();
  }
}

Type Types::declared_record(const Die& die) {
  const std::string name = die.qualified_name();
  if (auto string = declared_string(name)) return *std::move(string);
  if (!std::exchange(indexed_, true)) {
    for (const auto* units : {&reader_.units(), &reader_.shared_units()}) {
      for (const Die& unit : *units) index_definitions(unit, "", 0);
    }
  }
  const auto found = definitions_.find(name);
  const auto definition = found != definitions_.end() ? found->second : std::nullopt;
  return definition ? *get(*definition) : Type{.is_passed_by_address = std::nullopt};
}

void Types::index_definitions(const Die& scope, const std::string& prefix, int depth) {
  for (const Die& child : scope.children()) {
    const int tag = child.tag();
    if ((tag != DW_TAG_namespace && !is_record(tag)) || child.name().empty() || depth > kMaxDepth)
      continue;
    const std::string name = prefix + std::string(child.name());
    if (is_record(tag) && !child.has_own(DW_AT_declaration)) {
      auto& known = definitions_.try_emplace(name, child).first->second;
      if (known && known->number(DW_AT_byte_size) != child.number(DW_AT_byte_size)) known.reset();
    }
    index_definitions(child, name + "::", depth + 1);
  }
}

}  // namespace unspool::probes::dwarf
