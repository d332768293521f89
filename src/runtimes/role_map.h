#pragma once

#include <absl/container/btree_map.h>

#include "runtimes/runtime.h"

namespace unspool::runtimes {

// Holds the roles of an interpreter's functions, by address. The thread that handles records uses
// it.
class RoleMap {
 public:
  // Finds an interpreter's loop, and the functions that only pass calls to it and from it.
  static RoleMap by_names(const elf::File& file, const unwind::CallFrameInfo& frame_info,
                          std::string_view loop, bool (*is_dispatch)(std::string_view name));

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

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes);

}  // namespace unspool::runtimes
