#pragma once

#include <optional>
#include <string>

#include "probes/plans/fetches.h"
#include "probes/syntax/request.h"

namespace unspool::probes {

// Resolves a request's fields against the variables that one site has. It lives for one call of
// make_plan, on the caller's thread.
class FieldLookup {
 public:
  // Every argument must outlive this object.
  FieldLookup(const Request& request, const Signature& signature, Fetches& fetches)
      : request_(request), signature_(signature), fetches_(fetches) {}

  // Whether `root` is the name of something other than a global variable.
  bool knows(const std::string& root) const { return find_local(root).has_value(); }
  // Whether `field` begins with a global variable. Finding out may take a while.
  bool is_global(const Field& field) const { return find_global(field).has_value(); }
  // If a name in `field` is wrong, throws an Error that points at it and lists the names that
  // exist.
  Value find(const Field& field) const;

 private:
  // What a field begins with.
  struct Root {
    Variable variable;
    bool is_result = false;
    size_t steps = 0;  // How many of the field's steps are part of the variable's name.
  };

  std::optional<Root> find_local(const std::string& name) const;
  std::optional<Root> find_global(const Field& field) const;
  Error unknown_root(const Field& field) const;
  Value value_of(const Root& root) const;
  Value as_filled(const Value& pointer, Variable::Output output) const;
  Value slice(Value value, const Value& length, const Field& field) const;
  Value follow_member(Value value, const Field::Step& step) const;
  Value follow_index(const Value& value, const Field::Step& step) const;
  Value apply_format(Value value, const Field& field) const;
  Error mistake(Span span, const std::string& message) const;

  const Request& request_;
  const Signature& signature_;
  Fetches& fetches_;
};

// Whether probes of this kind watch calls, which have a result and a duration.
bool is_call(const Probe& probe);

// Whether the field's own text shows that it needs a call's return.
bool is_about_return(const Field& field);

}  // namespace unspool::probes
