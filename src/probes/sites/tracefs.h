#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/unique_fd.h"

namespace unspool::probes {

// Gives access to tracefs, the kernel's catalogue of tracepoints. Where tracefs is not mounted, we
// make a mount that is attached nowhere, which nobody else can see and which ends with this object.
// The object is made on the caller's thread and never changes. The collection thread reads through
// it too, when it defines uprobes for an allocator that is found during a recording.
class Tracefs {
 public:
  // Throws Error if tracefs can be neither opened nor mounted.
  Tracefs();

  std::optional<std::string> read(const std::string& path) const;
  // Throws Error if the file can't be opened for writing.
  UniqueFd open_to_append(const std::string& path) const;
  // Returns the names of the folders in `path`, sorted.
  std::vector<std::string> folders_in(const std::string& path) const;

 private:
  UniqueFd root_;
};

}  // namespace unspool::probes
