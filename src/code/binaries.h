#pragma once

#include <absl/container/flat_hash_map.h>

#include "code/subject.h"
#include "machine/blocks.h"
#include "process/mapped_file.h"
#include "symbols/symbolizer.h"

namespace unspool::code {

// The file that one of a profile's objects was, or else its debug file.
struct Binary {
  // `address` is as the profile has it.
  ElfAddress address_of(uint64_t address) const;

  elf::FilePtr file;
  profile::Object object;
};

// The instructions of one function, or of one part of it.
struct Routine {
  // Throws if the binary lacks the code, or if that can't be decoded.
  Routine(const Binary& binary, symbols::Extent of);

  // The frames at each instruction.
  symbols::Names name(const Binary& binary, symbols::Symbolizer& symbolizer) const;

  symbols::Extent extent;
  machine::Architecture architecture;
  Bytes bytes;
  machine::BasicBlocks code;
};

// Finds the files that a profile's objects were. One thread at a time may use it.
class Binaries {
 public:
  Binaries(const std::vector<std::string>& debug_folders, Log& log)
      : symbolizer_({.debug_dirs = debug_folders}, log) {}

  // Looks afresh each time, since a file may be replaced while a view is open. Throws if no file is
  // known to be the one that ran.
  Binary find(const profile::Object& object, const Occasion& occasion);

  // Drops what was read of the files that have not been found since the last call.
  void forget_unused();

  symbols::Symbolizer& symbolizer() { return symbolizer_; }

 private:
  struct Held {
    elf::FilePtr file;
    bool is_used = true;
  };

  elf::FilePtr find_by_build_id(const profile::Object& object, const Occasion& occasion);

  symbols::Symbolizer symbolizer_;
  absl::flat_hash_map<process::FileIdentity, Held> held_;
};

}  // namespace unspool::code
