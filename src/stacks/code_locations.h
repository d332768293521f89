#pragma once

#include <utility>
#include <vector>

#include "runtimes/code.h"
#include "unspool/profile.h"

namespace unspool::stacks {

// The locations of a profile that a runtime names, rather than a file.
class CodeLocations {
 public:
  void add(profile::LocationId location, const runtimes::Code& code) {
    codes_.emplace_back(location, code.shared_from_this());
  }

  // Gives each its line, taking its address as a position in its code.
  void name(profile::Profile& profile) const;

 private:
  std::vector<std::pair<profile::LocationId, runtimes::CodePtr>> codes_;
};

}  // namespace unspool::stacks
