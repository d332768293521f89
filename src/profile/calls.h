#pragma once

#include <string>
#include <string_view>

#include "unspool/profile.h"

// If the condition of --during is decided as a call returns, each event has a twin. The twin holds
// what happened in the calls that did not meet the condition, for `diff` to compare with.
namespace unspool::profile {

constexpr std::string_view kOtherCallsSuffix = " in other calls";

inline Event in_other_calls(Event event) {
  event.name += kOtherCallsSuffix;
  return event;
}

inline bool is_of_other_calls(const Event& event) {
  return event.name.ends_with(kOtherCallsSuffix);
}

}  // namespace unspool::profile
