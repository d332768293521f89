#pragma once

#include <optional>
#include <string>

#include "probes/syntax/request.h"
#include "probes/types/place.h"

namespace unspool::probes {

// What a field denotes at one site.
struct Value {
  const Type* type = nullptr;
  Place place;
  plan_memory memory = PLAN_USER_MEMORY;
  unsigned first_bit = 0;
  unsigned bit_size = 0;       // Nonzero for a bit-field.
  std::optional<Code> length;  // See Variable.
  bool is_result = false;      // Known only once the call returns.
  bool is_counted = false;     // Has `length`, or would if it could be read.

  // Code that gives a scalar, extended to 64 bits. None if it is out of reach.
  std::optional<Code> load() const;
  Value member(const Type::Member& member) const;
  // Element `index` of what this pointer points to.
  Value pointee(uint64_t index) const;
  // A sequence's pointer, with its length.
  Value elements() const;
};

class FieldLookup {
 public:
  // Both must outlive this.
  FieldLookup(const Request& request, const Signature& signature)
      : request_(request), signature_(signature) {}

  bool knows(const std::string& root) const { return find_root(root).has_value(); }
  Value of(const Variable& variable) const;
  // Throws an Error that points at the name that is wrong, and lists those that exist.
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
