#pragma once

#include <absl/functional/function_ref.h>

#include <string_view>

#include "base/address.h"

namespace unspool::symbols {

// One line of /proc/kallsyms. Its names point into the file's text.
struct ListedSymbol {
  RuntimeAddress address;  // Zero if the kernel hides it.
  char type = 0;           // The letter that nm would give it.
  std::string_view name;
  std::string_view module;  // Empty for the kernel's image.

  bool has_type_in(std::string_view letters) const {
    return letters.find(type) != std::string_view::npos;
  }
  bool is_code() const { return has_type_in("tTwW"); }
};

// Calls `take` with each symbol in the text of /proc/kallsyms, in order.
void for_each_listed_symbol(std::string_view kallsyms,
                            absl::FunctionRef<void(const ListedSymbol&)> take);

}  // namespace unspool::symbols
