#pragma once

#include "probes/types/dwarf/functions.h"
#include "probes/types/dwarf/types.h"

namespace unspool::probes {

// Owns an object's DWARF, and the indexes of functions and types that are built from it on demand.
// It is used on the caller's thread.
class DebugInfo {
 public:
  DebugInfo(const elf::File& file, elf::DebugFiles& debug_files)
      : reader_(file, debug_files), functions_(reader_), types_(reader_) {}

  dwarf::Functions& functions() { return functions_; }
  dwarf::Types& types() { return types_; }

 private:
  dwarf::Reader reader_;
  dwarf::Functions functions_;
  dwarf::Types types_;
};

}  // namespace unspool::probes
