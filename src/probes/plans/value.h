#pragma once

#include <optional>

#include "probes/types/place.h"

namespace unspool::probes {

// The type and place of what a field denotes at one site. Values exist only while a plan is made,
// on the caller's thread.
struct Value {
  const Type* type = nullptr;
  Place place;
  plan_memory memory = PLAN_USER_MEMORY;
  unsigned first_bit = 0;
  unsigned bit_size = 0;            // Nonzero for a bit-field.
  std::optional<PlanSteps> length;  // Computes how many elements a pointer points to.
  bool is_result = false;           // Known only once the call returns.
  bool is_counted = false;          // The value has a `length`, or would if that could be read.
  Meaning meaning;
  uint64_t prefix = 0;  // If not zero, a string that a NUL ends is cut to this many bytes.

  // Returns code that loads a scalar and extends it to 64 bits, or none if the value is out of
  // reach.
  std::optional<PlanSteps> load() const;
  // Returns a value of another type, which `more` computes from this scalar.
  Value then(const PlanSteps& more, const Type* other) const;
  // Returns this value, but unreadable if `check` fails. The check is none if it is out of reach.
  Value only_if(const std::optional<PlanSteps>& check) const;
  Value member(const Type::Member& member) const;
  // Returns element `index` of the array that this pointer points to.
  Value pointee(uint64_t index) const;
  // Returns the data pointer of this slice or string, with `length` set.
  Value elements() const;
  // Returns the fields of one variant of this enum. They can be read only if the value is of that
  // variant.
  Value variant(const Type::Variant& variant) const;
};

// An enum is of a certain variant if `number` stands in one of `relations` to `bound`.
struct VariantTest {
  Value number;
  unsigned relations = 0;
  uint64_t bound = 0;
};

VariantTest test_for(const Value& value, const Type::Variant& variant);

// Code that fails if the signed number just computed is negative.
PlanSteps fail_if_negative();

}  // namespace unspool::probes
