#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "probes/types/dwarf/reader.h"

namespace unspool::probes::dwarf {

// A function, or a copy of one that was inlined into `outer`.
struct Instance {
  Die die;
  Die outer;
  ElfAddress address;
};

// Returns the function's linkage name, or else its name qualified by namespaces and classes.
std::string symbol_of(const Die& function);

// Finds functions, inlined copies and source lines in an object's DWARF, on the caller's thread. A
// unit is indexed when it is first needed.
class Functions {
 public:
  explicit Functions(const Reader& reader);

  // Returns the function that contains `address`, never a copy that was inlined into it.
  std::optional<Die> at(ElfAddress address);

  // Finds a definition by display name rather than by address, which is ambiguous in folded code.
  std::optional<Die> defining(const std::string& name);

  // Returns `function`, and then its blocks and inlined copies that contain `address`, outermost
  // first.
  static std::vector<Die> scopes_at(const Die& function, ElfAddress address);

  // The first address past the code that stores the parameters in the frame.
  static ElfAddress end_of_prologue(const Die& function, ElfAddress entry);

  // Returns each inlined copy of the functions that `wanted` accepts, at its first instruction.
  // `wanted` is asked only about functions whose unqualified name begins with `stem`.
  std::vector<Instance> inlined_copies(std::string_view stem,
                                       absl::FunctionRef<bool(const Die&)> wanted) const;

  // Returns where the code of a source line begins, once for each function or inlined copy that has
  // the line. `file` is the end of a path. Sets `next_line` to the nearest later line that has
  // code.
  std::vector<Instance> at_line(std::string_view file, uint32_t line,
                                std::optional<uint32_t>& next_line);

 private:
  struct Range {
    ElfAddress begin;
    ElfAddress end;
    Die die;
  };

  // Appends the address ranges of `source` to `ranges`, attributing them to `die`.
  static void add_ranges(const Die& source, const Die& die, std::vector<Range>& ranges);
  static const Range* find(const std::vector<Range>& sorted, ElfAddress address);

  const Reader& reader_;
  std::vector<Range> units_;
  absl::flat_hash_map<const void*, std::vector<Range>> functions_;  // By unit.
  std::optional<absl::flat_hash_map<std::string, Die>> definitions_;
};

}  // namespace unspool::probes::dwarf
