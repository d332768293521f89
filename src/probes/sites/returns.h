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
  // Whether the returns of the code at `place`, which the jump knows as `name`, may be probed.
  // `passed` has the starts of the functions that the search has been through.
  std::function<bool(const std::string& name, CodePlace place, const std::set<CodePlace>& passed)>
      may_follow;
};

// Fills in all but the landings.
Returns find_returns(CodePlace function, const TailCallRules& rules);

}  // namespace unspool::probes
