#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "elf/symbol_table.h"
#include "probes/types/place.h"

namespace unspool::probes {

class Object;

// Finds the global variables of one object: their addresses by its symbols, and their types by its
// DWARF. It belongs to the thread that uses the Object.
class Globals {
 public:
  explicit Globals(Object& object);

  // Finds a variable by the name that its source gives it, as a probe at `probed` sees it. Throws
  // if several have that name, and none is from the probed code's own source file.
  std::optional<Variable> find(const std::string& name, ElfAddress probed);

  // Returns code that computes the address of the variable that an assembler's operand names.
  std::optional<PlanSteps> address_of_symbol(std::string_view symbol, ElfAddress probed);

 private:
  std::vector<const elf::Symbol*> in_unit_of(std::vector<const elf::Symbol*> symbols,
                                             ElfAddress probed);
  bool is_in_scope(const elf::Symbol& symbol, ElfAddress probed);
  std::optional<PlanSteps> address_of(const elf::Symbol& symbol, ElfAddress probed);
  std::optional<PlanSteps> thread_local_address(const elf::Symbol& symbol) const;

  Object& object_;
  absl::flat_hash_map<std::string, std::vector<const elf::Symbol*>> by_name_;
};

}  // namespace unspool::probes
