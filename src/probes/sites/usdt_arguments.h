#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "probes/types/place.h"

namespace unspool::probes {

// Returns code that computes the address of a variable, given its symbol.
using SymbolAddress = std::function<std::optional<PlanSteps>(std::string_view)>;

// Parses a USDT note's arguments. An operand that we don't understand gives an argument without a
// place, as does one that names a symbol if there is no `address_of`.
Signature usdt_signature(std::string_view arguments, Architecture architecture,
                         const SymbolAddress& address_of = nullptr);

}  // namespace unspool::probes
