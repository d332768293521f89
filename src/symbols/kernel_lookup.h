#pragma once

#include <optional>
#include <string>

#include "base/address.h"
#include "base/unique_fd.h"

namespace unspool::symbols {

// Asks the kernel for one address's name, through a BPF program that formats it with %pS. Reading
// kallsyms instead takes 80 ms and 10 MB, for a few hundred names that may then go stale.
class KernelLookup {
 public:
  struct Symbol {
    std::string name;
    RuntimeAddress start;
    bool is_in_image = false;  // And not in a module or a BPF program.
  };

  // None before Linux 5.13, or without the right to use BPF.
  static std::optional<KernelLookup> load();

  std::optional<Symbol> find(RuntimeAddress address) const;

 private:
  UniqueFd text_;
  UniqueFd program_;
};

}  // namespace unspool::symbols
