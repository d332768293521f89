#pragma once

#include <optional>
#include <string>

#include "probes/syntax/request.h"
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

  // Returns code that loads a scalar and extends it to 64 bits, or none if the value is out of
  // reach.
  std::optional<PlanSteps> load() const;
  Value member(const Type::Member& member) const;
  // Returns element `index` of the array that this pointer points to.
  Value pointee(uint64_t index) const;
  // Returns the data pointer of this slice or string, with `length` set.
  Value elements() const;
};

// Resolves a request's fields against the variables that one site has. It lives for one call of
// make_plan, on the caller's thread.
class FieldLookup {
 public:
  // `request` and `signature` must outlive this object.
  FieldLookup(const Request& request, const Signature& signature)
      : request_(request), signature_(signature) {}

  bool knows(const std::string& root) const { return find_root(root).has_value(); }
  Value of(const Variable& variable) const;
  // If a name in `field` is wrong, throws an Error that points at it and lists the names that
  // exist.
  Value find(const Field& field) const;

 private:
  std::optional<Value> find_root(const std::string& name) const;
  Error unknown_root(const Field& field) const;
  Value follow_member(Value value, const Field::Step& step) const;
  Value follow_index(const Value& value, const Field::Step& step) const;
  Value apply_format(Value value, const Field& field) const;
  Error mistake(Span span, const std::string& message) const;

  const Request& request_;
  const Signature& signature_;
};

// Whether probes of this kind watch calls, which have a result and a duration.
bool is_call(const Probe& probe);

}  // namespace unspool::probes
