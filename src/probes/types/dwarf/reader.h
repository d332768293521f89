#pragma once

#include <map>
#include <memory>
#include <vector>

#include "elf/debug_files.h"
#include "probes/types/dwarf/die.h"

namespace unspool::probes::dwarf {

// Opens a file's debug sections with libdw and lists their units, on the caller's thread. libdw
// gets a copy in memory, so that a file that shrinks does no harm, any compression works, and libdw
// follows no path that the file names.
class Reader {
 public:
  // A damaged file has no units.
  Reader(const elf::File& file, elf::DebugFiles& debug_files);

  const std::vector<Die>& units() const { return units_; }
  // Returns the entry that holds a unit's address ranges: the skeleton of a split unit, or else the
  // unit itself. Asked about a split unit, libdw 0.188 looks in the wrong file.
  Die skeleton_of(const Die& unit) const;
  // Returns the units of the dwz supplementary file, which hold only types and declarations.
  const std::vector<Die>& shared_units() const { return shared_units_; }

 private:
  struct Image {
    Bytes bytes;
    std::shared_ptr<Elf> elf;
    std::shared_ptr<Dwarf> dwarf;
  };

  static Image load(const elf::File& file);
  std::vector<Die> units_of(Dwarf* dwarf, const elf::File& file);

  Image supplement_;
  Image main_;
  std::vector<Die> units_;
  std::vector<Die> shared_units_;
  std::map<const void*, Die> skeletons_;  // By split unit.
};

}  // namespace unspool::probes::dwarf
