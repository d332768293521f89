#pragma once

#include "probes/types/dwarf/functions.h"
#include "probes/types/dwarf/types.h"
#include "probes/types/dwarf/variables.h"

namespace unspool::probes {

// Owns an object's DWARF, and the indexes of functions, types and variables that are built from it
// on demand. It is used on the caller's thread.
class DebugInfo {
 public:
  DebugInfo(const elf::File& file, elf::DebugFiles& debug_files)
      : reader_(file, debug_files), functions_(reader_), types_(reader_), variables_(reader_) {}

  dwarf::Functions& functions() { return functions_; }
  dwarf::Types& types() { return types_; }
  dwarf::Variables& variables() { return variables_; }

 private:
  dwarf::Reader reader_;
  dwarf::Functions functions_;
  dwarf::Types types_;
  dwarf::Variables variables_;
};

}  // namespace unspool::probes
