#include "probes/types/conventions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/units.h"
#include "probes/types/rust_enums.h"

namespace unspool::probes {
namespace {

constexpr std::array<uint8_t, 6> kX86Arguments{kDi, kSi, kDx, kCx, kR8, kR9};
constexpr std::array<uint8_t, 2> kX86Results{kAx, kDx};
constexpr std::array<uint8_t, 6> kX86SystemCall{kDi, kSi, kDx, kR10, kR8, kR9};
constexpr std::array<uint8_t, 9> kX86Go{kAx, kBx, kCx, kDi, kSi, kR8, kR9, kR10, kR11};
constexpr std::array<uint8_t, 16> kArm64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

constexpr size_t kMaxLeaves = 256;

// One indivisible part of a value, found by flattening its records and arrays. Leaves live only
// within assign_places.
struct Leaf {
  const Type* type = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool is_bit_field = false;
  bool in_long_array = false;

  bool is_floating() const { return type->kind == Type::Kind::floating || type->is_vector; }
};

// Appends the leaves of `type`. Returns false if there are too many, or if one is of unknown type.
bool add_leaves(const Type& type, Leaf at, std::vector<Leaf>& leaves, size_t& visits) {
  if (++visits > kMaxLeaves || type.kind == Type::Kind::opaque) return false;
  if (type.kind == Type::Kind::record) {
    return std::ranges::all_of(type.members, [&](const Type::Member& member) {
      const uint64_t bits = (member.bit_offset % 8) + member.bit_size;
      return add_leaves(*member.type,
                        {nullptr, at.offset + (member.bit_offset / 8), (bits + 7) / 8,
                         member.bit_size != 0, at.in_long_array},
                        leaves, visits);
    });
  }
  if (type.kind == Type::Kind::array && !type.is_vector) {
    at.in_long_array = at.in_long_array || (type.count > 1 && !type.is_complex);
    for (uint64_t i = 0; i < type.count; ++i, at.offset += type.element->size) {
      if (!add_leaves(*type.element, at, leaves, visits)) return false;
    }
    return true;
  }
  leaves.push_back(
      {&type, at.offset, at.is_bit_field ? at.size : type.size, at.is_bit_field, at.in_long_array});
  return true;
}

std::optional<std::vector<Leaf>> leaves_of(const Type& type) {
  std::vector<Leaf> leaves;
  size_t visits = 0;
  return add_leaves(type, {}, leaves, visits) ? std::optional(leaves) : std::nullopt;
}

// The registers and stack space in which a convention passes values.
struct Resources {
  std::span<const uint8_t> registers;
  size_t floats = 0;        // The number of floating-point registers.
  uint64_t first_slot = 0;  // The offset of the first stack argument from the stack pointer.
};

Resources argument_resources(Convention convention, Architecture architecture) {
  const bool x86 = architecture == Architecture::x86_64;
  if (convention == Convention::go_stack) return {{}, 0, 8};
  if (convention == Convention::go)
    return x86 ? Resources{kX86Go, 15, 8} : Resources{kArm64, 16, 8};
  return x86 ? Resources{kX86Arguments, 8, 8} : Resources{std::span(kArm64).first(8), 8, 0};
}

// Hands out registers and stack space to parameters, in order, as a calling convention does. It
// lives for one signature, on the caller's thread.
class Assigner {
 public:
  Assigner(Architecture architecture, const Resources& resources, uint64_t stack = 0)
      : architecture_(architecture),
        registers_(resources.registers),
        floats_(resources.floats),
        first_slot_(resources.first_slot),
        stack_(stack) {}

  uint64_t stack() const { return stack_; }

  // c(), the two for Rust and go() each return the place of the next parameter. They return none if
  // that place is unknown, in which case the places of all later parameters are unknown too.
  std::optional<Place> c(const Type& type) {
    if (type.kind == Type::Kind::opaque || !type.is_passed_by_address) return std::nullopt;
    if (*type.is_passed_by_address) return by_address();
    return architecture_ == Architecture::x86_64 ? system_v(type) : aapcs(type);
  }

  std::optional<Place> rust(const Type& type) {
    if (type.size == 0) return Place();
    if (type.is_scalar()) return c(type);
    if (!type.sequence || type.size != 16) return std::nullopt;
    Place pair = word();
    pair.pieces[0].size = 8;
    pair.pieces.push_back(word().part(0, 8).pieces[0]);
    pair.pieces[1].offset = 8;
    return pair;
  }

  std::optional<Place> rust_with_enums(const Type& type) {
    if (type.variants.empty() || type.size == 0) return rust(type);
    const auto passing = passing_of_enum(type);
    if (!passing) return std::nullopt;
    if (passing->scalars.empty()) return type.size <= 8 ? word() : by_address();
    Place place;
    for (const RustPassing::Scalar& scalar : passing->scalars) {
      const auto own = c(*(scalar.is_floating ? float_type(8) : integer_type(8, false)));
      for (Place::Piece& piece : own.value_or(Place()).part(0, scalar.size).pieces) {
        piece.offset = scalar.offset;
        place.pieces.push_back(std::move(piece));
      }
    }
    return place;
  }

  std::optional<Place> go(const Type& type) {
    if (type.kind == Type::Kind::opaque) return std::nullopt;
    const auto leaves = leaves_of(type);
    if (type.size == 0 || !leaves || std::ranges::any_of(*leaves, &Leaf::in_long_array)) {
      return on_stack(type.size, type.alignment);
    }
    const auto floats = static_cast<size_t>(std::ranges::count_if(*leaves, &Leaf::is_floating));
    if (floats > floats_ || leaves->size() - floats > registers_.size())
      return on_stack(type.size, type.alignment);
    floats_ -= floats;
    Place place;
    for (const Leaf& leaf : *leaves) {
      if (!leaf.is_floating())
        place.pieces.push_back(take(leaf.offset, std::min<uint64_t>(leaf.size, 8)));
    }
    return place;
  }

  Place word() { return registers_.empty() ? on_stack(8, 8) : Place{{take(0, 8)}}; }

 private:
  Place::Piece take(uint64_t offset, uint64_t size) {
    const unsigned index = registers_.front();
    registers_ = registers_.subspan(1);
    return {offset, size, false, step(PLAN_REGISTER, {.a = index})};
  }

  Place on_stack(uint64_t size, uint64_t alignment) {
    const uint64_t offset = round_up(stack_, alignment);
    stack_ = offset + size;
    return Place::in_memory(step(PLAN_REGISTER, {.a = stack_pointer_index(architecture_)}),
                            offset + first_slot_);
  }

  Place in_slots(const Type& type) {
    return on_stack(type.size, std::max<uint64_t>(type.alignment, 8));
  }
  Place by_address() {
    return Place::in_memory(word().load(8, PLAN_USER_MEMORY).value_or(PlanSteps()));
  }

  std::optional<Place> system_v(const Type& type) {
    if (type.size > 16) {
      // Whether a wide vector is in a register depends on the compiler's flags.
      const auto leaves = leaves_of(type);
      if (leaves && leaves->size() == 1 && leaves->front().type->is_vector) return std::nullopt;
      return in_slots(type);
    }
    const auto leaves = leaves_of(type);
    if (!leaves) return std::nullopt;
    std::array<bool, 2> integer{};
    std::array<bool, 2> floating{};
    for (const Leaf& leaf : *leaves) {
      const bool misaligned =
          !leaf.is_bit_field && leaf.offset != round_up(leaf.offset, leaf.type->alignment);
      if (misaligned || leaf.type->name.ends_with("long double")) return in_slots(type);
      if (leaf.size == 0 || leaf.offset + leaf.size > 16) return std::nullopt;
      (leaf.is_floating() ? floating : integer)[leaf.offset / 8] = true;
      if (!leaf.is_floating()) integer[(leaf.offset + leaf.size - 1) / 8] = true;
    }
    const auto integers = static_cast<size_t>(std::ranges::count(integer, true));
    const size_t floats =
        (floating[0] && !integer[0] ? 1U : 0U) + (floating[1] && !integer[1] ? 1U : 0U);
    if (integers > registers_.size() || floats > floats_) return in_slots(type);
    floats_ -= floats;
    Place place;
    for (size_t half = 0; half < 2; ++half) {
      if (integer[half]) place.pieces.push_back(take(half * 8, 8));
    }
    return place;
  }

  // Returns how many floating-point registers the value takes if it consists of one floating-point
  // type only (AAPCS64's homogeneous aggregate), and otherwise 0.
  static size_t homogeneous_floats(const Type& type) {
    const auto leaves = leaves_of(type);
    if (!leaves || leaves->empty()) return 0;
    const uint64_t size = leaves->front().size;
    const bool same = std::ranges::all_of(
        *leaves, [&](const Leaf& leaf) { return leaf.is_floating() && leaf.size == size; });
    const bool unpadded = std::ranges::any_of(
        *leaves, [&](const Leaf& leaf) { return leaf.offset + size == type.size; });
    return same && unpadded && size > 0 && size <= 16 && type.size <= 4 * size ? type.size / size
                                                                               : 0;
  }

  std::optional<Place> aapcs(const Type& type) {
    if (const size_t floats = homogeneous_floats(type)) {
      const bool fits = floats <= floats_;
      floats_ = fits ? floats_ - floats : 0;
      return fits ? Place() : in_slots(type);
    }
    if (type.size > 16) return by_address();
    // Compilers differ on whether an empty C++ class takes a register.
    if (type.size != 0 && leaves_of(type).value_or(std::vector<Leaf>()).empty())
      return std::nullopt;
    if (type.alignment == 16 && registers_.size() % 2 == 1) take(0, 0);
    if (round_up(type.size, 8) / 8 > registers_.size()) {
      registers_ = {};
      return in_slots(type);
    }
    Place place;
    for (uint64_t offset = 0; offset < type.size; offset += 8)
      place.pieces.push_back(take(offset, 8));
    return place;
  }

  Architecture architecture_;
  std::span<const uint8_t> registers_;
  size_t floats_;
  uint64_t first_slot_;
  uint64_t stack_;
};

using Assignment = std::optional<Place> (Assigner::*)(const Type&);

Assignment assignment_for(Convention convention) {
  if (convention == Convention::rust_with_enums) return &Assigner::rust_with_enums;
  return convention == Convention::rust ? &Assigner::rust : &Assigner::c;
}

void assign_each(std::vector<Variable>& variables, Assigner& assigner, Assignment assign,
                 bool& known) {
  for (Variable& variable : variables) {
    const auto place = known ? (assigner.*assign)(*variable.type) : std::nullopt;
    known = place.has_value();
    variable.place = place.value_or(Place());
  }
}

void assign_go(Signature& signature, const Resources& resources, Architecture architecture,
               bool has_several_results) {
  bool known = true;
  Assigner arguments(architecture, resources);
  assign_each(signature.parameters, arguments, &Assigner::go, known);
  if (!signature.result) return;
  const Type* whole = signature.result->type;
  Assigner results(architecture, resources, round_up(arguments.stack(), 8));
  for (const Type::Member& result :
       has_several_results ? whole->members : std::vector<Type::Member>{{.type = whole}}) {
    const auto place = known ? results.go(*result.type) : std::nullopt;
    if (!place) return;
    for (Place::Piece& piece : place->part(0, result.type->size).pieces) {
      piece.offset += result.bit_offset / 8;
      signature.result->place.pieces.push_back(std::move(piece));
    }
  }
}

// Gives the result its place. Returns whether the caller passes the result's address as a hidden
// first argument, or none if that is unknown.
std::optional<bool> assign_result(Variable& result, Convention convention,
                                  Architecture architecture) {
  const Type& type = *result.type;
  const bool x86 = architecture == Architecture::x86_64;
  const bool rust = convention != Convention::c;
  Assigner assigner(architecture,
                    x86 ? Resources{kX86Results, 2} : Resources{std::span(kArm64).first(2), 4});
  const auto place = (assigner.*assignment_for(convention))(type);
  const bool in_memory = place ? place->address().has_value() : rust && type.size > 32;
  if (place && !in_memory) result.place = *place;
  // arm64 passes the result's address in x8, which is no argument register, and does not return it.
  if (!x86) return false;
  if (!place && !in_memory) return rust && type.size <= 8 ? std::optional(false) : std::nullopt;
  const auto leaves = leaves_of(type);
  const bool on_x87_stack =
      leaves && (leaves->size() == 1 || type.is_complex) && !leaves->empty() &&
      leaves->front().type->name.ends_with("long double") && type.is_passed_by_address == false;
  if (!in_memory || on_x87_stack) return false;
  result.place = Place::in_memory(step(PLAN_REGISTER, {.a = kAx}));
  return true;
}

}  // namespace

void assign_places(Signature& signature, Convention convention, Architecture architecture,
                   bool has_several_results) {
  const Resources resources = argument_resources(convention, architecture);
  if (convention == Convention::go || convention == Convention::go_stack) {
    assign_go(signature, resources, architecture, has_several_results);
    return;
  }
  Assigner assigner(architecture, resources);
  const auto hidden =
      signature.result ? assign_result(*signature.result, convention, architecture) : false;
  if (hidden == true) assigner.word();
  bool known = hidden.has_value();
  assign_each(signature.parameters, assigner, assignment_for(convention), known);
}

Signature untyped_signature(Convention convention, Architecture architecture) {
  constexpr size_t kArguments = 16;
  Signature signature{.is_typed = false};
  Assigner assigner(architecture, argument_resources(convention, architecture));
  for (size_t i = 0; i < kArguments; ++i) {
    signature.parameters.push_back({fmt::format("arg{}", i), untyped_word(), assigner.word()});
  }
  signature.result = {"ret", untyped_word(),
                      convention == Convention::go_stack ? Place() : integer_result(architecture)};
  return signature;
}

Place system_call_argument(Architecture architecture, size_t position) {
  if (position >= kX86SystemCall.size()) return {};
  return Place::in_register(architecture == Architecture::x86_64 ? kX86SystemCall[position]
                                                                 : kArm64[position]);
}

Place integer_result(Architecture architecture) {
  return Place::in_register(architecture == Architecture::x86_64 ? kAx : 0);
}

}  // namespace unspool::probes
