#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/log.h"
#include "elf/debug_files.h"
#include "symbols/dwarf/unit.h"

namespace unspool::symbols::dwarf {

struct SplitUnit {
  std::shared_ptr<DebugFile> file;
  Unit unit;
};

// Finds the entries that -gsplit-dwarf kept out of an object: in OBJECT.dwp, or else in the .dwo
// files that the build left.
class SplitUnits {
 public:
  SplitUnits(elf::FilePtr object, elf::DebugFiles& debug_files, Log& log);

  // Nothing, and one warning for the object, if no file has the skeleton's ID.
  std::optional<SplitUnit> find(const Unit& skeleton);

  // The path of the .dwp file, once a unit has been found in it.
  const std::string& package_path() const { return package_path_; }

 private:
  using Index = absl::flat_hash_map<uint64_t, Contributions>;

  static Index read_index(const elf::File& package);
  std::optional<SplitUnit> find_in_package(const Unit& skeleton);
  std::optional<SplitUnit> find_in_own_file(const Unit& skeleton);

  elf::FilePtr object_;
  elf::DebugFiles* debug_files_;
  Log* log_;
  bool has_sought_package_ = false;
  std::shared_ptr<DebugFile> package_;
  std::string package_path_;
  Index index_;
};

}  // namespace unspool::symbols::dwarf
