#pragma once

#include <absl/container/btree_map.h>

#include "runtimes/runtime.h"

// What V8's file says of the code and the bytecode that are built into it.
namespace unspool::runtimes::v8 {

// Holds the roles of V8's builtins, by address. The thread that handles records uses it.
class Builtins {
 public:
  Builtins(const elf::File& file, unwind::AddressRange range);

  Role role_of(ElfAddress address) const;

 private:
  unwind::AddressRange range_;
  absl::btree_map<ElfAddress, Role> starts_;
};

// Returns the table that read_baseline_steps() needs, or nothing if it can't be found.
Bytes find_bytecode_sizes(const elf::File& file);

}  // namespace unspool::runtimes::v8
