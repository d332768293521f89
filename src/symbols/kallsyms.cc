#include "symbols/kallsyms.h"

#include <algorithm>
#include <charconv>

namespace unspool::symbols {

void for_each_listed_symbol(std::string_view kallsyms,
                            absl::FunctionRef<void(const ListedSymbol&)> take) {
  while (!kallsyms.empty()) {
    // A line looks like "ffffffffc0a01000 t name\t[module]".
    const std::string_view line = kallsyms.substr(0, kallsyms.find('\n'));
    kallsyms.remove_prefix(std::min(line.size() + 1, kallsyms.size()));
    const size_t space = line.find(' ');
    if (space == std::string_view::npos || line.size() < space + 4) continue;
    RuntimeAddress address;
    std::from_chars(line.begin(), line.end(), address.value, 16);
    const size_t tab = line.find("\t[", space + 3);
    take({address, line[space + 1], line.substr(space + 3, tab - (space + 3)),
          tab == std::string_view::npos ? "" : line.substr(tab + 2, line.size() - tab - 3)});
  }
}

}  // namespace unspool::symbols
