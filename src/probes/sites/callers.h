#pragma once

#include <map>
#include <set>
#include <vector>

#include "probes/sites/objects.h"
#include "probes/sites/references.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// Finds who calls a function, so that a probe can be put where no other call passes.
class Callers {
 public:
  explicit Callers(Objects& objects) : objects_(objects) {}

  // Whether nothing leads to the code at `place` but the functions that start at `functions`.
  bool is_reached_only_from(CodePlace place, const std::set<CodePlace>& functions);

  // The instructions that direct calls of the site's function return to, in its own object and the
  // target's others. One that can be reached in any other way is left out.
  std::vector<CodePlace> landings(const Site& site);

 private:
  References& references_in(Object& object);
  void add_landings(Object& caller, ElfAddress callee, std::set<CodePlace>& landings);

  Objects& objects_;
  std::map<Object*, References> references_;
};

}  // namespace unspool::probes
