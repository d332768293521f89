#pragma once

#include <map>
#include <optional>
#include <vector>

#include "probes/plans/field_lookup.h"

namespace unspool::probes {

// Compiles a request's condition into plan steps. Each comparison is made as soon as its operands
// are known, and the entry already rejects a call if no return could make the condition true. The
// object lives for one call of make_plan, on the caller's thread.
class Conditions {
 public:
  // Every argument must outlive this object.
  Conditions(const Request& request, const FieldLookup& lookup, const PlanOptions& options,
             Fetches& fetches, std::map<size_t, Error>& mistakes)
      : request_(request),
        lookup_(lookup),
        options_(options),
        fetches_(fetches),
        mistakes_(mistakes) {}

  void require(const Condition& condition);
  // Keeps only the calls whose `result` says that they failed. Returns false if the result's type
  // can't express failure.
  bool require_failure(const Value& result, bool is_go);

  bool decides_on_return() const { return decides_on_return_; }

 private:
  struct Number {
    PlanSteps code;
    bool is_signed = false;
    bool on_return = false;
  };

  struct Outcome {
    unsigned index = 0;
    bool on_return = false;
  };

  void compare_all(const Condition& condition);
  Outcome compare(const Condition& comparison);
  Outcome compare_text(const Field& field, const Value& value, const Operand& literal,
                       Relation relation);
  Outcome match(const Value& value, Format format, const Operand& glob);
  Outcome compare_variant(const std::string& key, const Value& value, const Operand& name,
                          Relation relation);
  Outcome record(const Number& left, unsigned relations, const Number& right);
  Number fetch(const std::string& key, const Value& value, Format format);
  Number number(const Operand& operand, const Type& other);
  const Operand& subject_of(const Condition& comparison) const;
  PlanSteps truth(const Condition& condition, std::optional<bool> unknown) const;

  const Request& request_;
  const FieldLookup& lookup_;
  const PlanOptions& options_;
  Fetches& fetches_;
  std::map<size_t, Error>& mistakes_;
  std::map<const Condition*, Outcome> outcomes_;
  unsigned next_outcome_ = 0;
  bool decides_on_return_ = false;
};

}  // namespace unspool::probes
