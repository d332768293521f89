#pragma once

#include <map>
#include <set>
#include <vector>

#include "probes/sites/objects.h"
#include "probes/sites/references.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// Finds the callers of a function, so that a probe can be put where no other call passes. It is
// used on the caller's thread, by Finder.
class Callers {
 public:
  explicit Callers(Objects& objects) : objects_(objects) {}

  // Whether the code at `place` can be reached only from the functions that start at `functions`.
  bool is_reached_only_from(CodeAddress place, const std::set<CodeAddress>& functions);

  // Returns the instructions that direct calls of the site's function return to, in the site's
  // object and the target's other objects. An instruction that can also be reached in any other way
  // is left out.
  std::vector<CodeAddress> landings(const Site& site);

  References& references_in(Object& object);

 private:
  void add_landings(Object& caller, ElfAddress callee, std::set<CodeAddress>& landings);

  Objects& objects_;
  std::map<Object*, References> references_;
};

}  // namespace unspool::probes
