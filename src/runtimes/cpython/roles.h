#pragma once

#include <absl/container/btree_map.h>

#include "runtimes/runtime.h"

namespace unspool::runtimes::cpython {

// Holds the roles of the interpreter's functions, by address. The thread that handles records uses
// it.
class RoleMap {
 public:
  void add(unwind::AddressRange range, Role role) {
    if (range.begin < range.end) by_end_[range.end] = {range.begin, role};
  }

  Role find(ElfAddress address, Role otherwise) const {
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || address < found->second.first) return otherwise;
    return found->second.second;
  }

 private:
  absl::btree_map<ElfAddress, std::pair<ElfAddress, Role>> by_end_;
};

// Finds the interpreter's loop, and the functions that only pass calls to it and from it.
RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info);

}  // namespace unspool::runtimes::cpython
