#pragma once

#include <functional>
#include <set>
#include <string>

#include "probes/sites/object.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// How far a search for returns goes when a function ends by jumping to another.
struct TailCallRules {
  // The object that `user` gets an imported function from; null if that is unknown.
  std::function<Object*(Object& user, const std::string& function)> provider;
  // Whether the returns of the code at `place`, which the jump refers to as `name`, may be probed.
  // `passed` holds the starts of the functions that the search has been through.
  std::function<bool(const std::string& name, CodeAddress place,
                     const std::set<CodeAddress>& passed)>
      may_follow;
};

// Finds where calls of `function` end. Fills in every member of the result except `landings`.
Returns find_returns(CodeAddress function, const TailCallRules& rules);

}  // namespace unspool::probes
