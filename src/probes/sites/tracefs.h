#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/unique_fd.h"

namespace unspool::probes {

// The kernel's catalogue of tracepoints. Where it is not mounted, we make a mount that is attached
// nowhere, which nobody else can see and which ends with this object.
class Tracefs {
 public:
  // Throws Error if there is no way in.
  Tracefs();

  std::optional<std::string> read(const std::string& path) const;
  // Throws if it can't be written.
  UniqueFd open_to_append(const std::string& path) const;
  // Sorted.
  std::vector<std::string> folders_in(const std::string& path) const;

 private:
  UniqueFd root_;
};

}  // namespace unspool::probes
