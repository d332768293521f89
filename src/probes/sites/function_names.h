#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "probes/syntax/pattern.h"

namespace unspool::probes {

// Matches functions as a debugger does: by symbol, by demangled name with or without template
// arguments and parameters, and, failing those, by the end of a qualified name. It is used on the
// caller's thread.
class FunctionMatcher {
 public:
  enum class Fit : uint8_t { none, unqualified, full };

  explicit FunctionMatcher(const Probe& probe);

  bool is_exact() const { return pattern_.is_exact(); }
  // The function's own identifier in an exact name: "total" in "shop::Cart::total<int>(long)".
  const std::string& stem() const { return stem_; }

  Fit fit(std::string_view symbol) const;

 private:
  NamePattern pattern_;
  std::string wanted_;  // The probe's name, without spaces.
  std::string stem_;
  bool has_parameters_ = false;
};

}  // namespace unspool::probes
