#pragma once

#include <optional>

#include "runtimes/dotnet/portable_pdb.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::dotnet {

// An assembly's PE file, read from a process's memory. So it serves as well for one that was loaded
// from bytes, or is part of a single-file application.
class Image {
 public:
  // What the file says of its portable PDB.
  struct Pdb {
    PdbId id{};
    std::string name;
    Bytes embedded;  // The whole PDB, if the file has it.
  };

  // Returns nothing unless a managed PE file is at `base`.
  static std::optional<Image> at(uint64_t base, Memory memory);

  // Whether the same file is still there.
  bool is_loaded() const;
  Source metadata() const;
  std::optional<Pdb> pdb() const;
  // Returns a section of the ReadyToRun header, which is empty if there is none.
  Source ready_to_run_section(uint32_t type) const;

 private:
  struct Directory {
    uint32_t address = 0;
    uint32_t size = 0;
  };
  struct Section {
    std::array<char, 8> name;
    uint32_t size, address, stored_size, offset;
    std::array<uint32_t, 4> rest;
  };

  Image(uint64_t base, Memory memory);
  Directory directory(size_t index) const;
  Source source_of(Directory directory) const;

  uint64_t base_;
  Memory memory_;
  Bytes headers_;
  size_t pe_header_;
  // The runtime maps a file that has no machine code as it is stored. These then say where its
  // sections are.
  std::vector<Section> stored_sections_;
  Bytes managed_header_;
};

}  // namespace unspool::runtimes::dotnet
