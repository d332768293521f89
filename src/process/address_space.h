#pragma once

#include <absl/container/btree_map.h>

#include "base/address.h"
#include "process/mapped_file.h"

namespace unspool::process {

// Counts changes to all address spaces, so that any two can be put in order.
using Version = uint64_t;

struct Mapping {
  RuntimeAddress start;
  RuntimeAddress end;
  MappedFilePtr file;   // Null for code made at run time.
  ElfAddress address;   // Of `start`. In a file that could not be opened, its offset instead.
  Version version = 0;  // When this code came to be here.
  // It replaced other code at some time before this one, and the record of that was lost.
  uint64_t doubtful_until = 0;
  bool is_shared_memory = false;  // It has no file, and forks go on sharing it.

  ElfAddress address_of(RuntimeAddress runtime) const { return address + (runtime - start); }
  // How far the process has moved the file from its own addresses.
  uint64_t bias() const { return start.value - address.value; }
  bool has_same_code_as(const Mapping& other) const {
    return file == other.file && (!file || address_of(other.start) == other.address);
  }
};

// A process's executable mappings.
class AddressSpace {
 public:
  enum class Change : uint8_t { none, added, replaced };

  // Its `doubtful_until` is kept only where it replaces other code.
  Change map(const Mapping& mapping);
  Change unmap(RuntimeAddress start, RuntimeAddress end);

  const Mapping* find(RuntimeAddress address) const;

  // By end address.
  const absl::btree_map<RuntimeAddress, Mapping>& mappings() const { return mappings_; }

 private:
  absl::btree_map<RuntimeAddress, Mapping> mappings_;
};

}  // namespace unspool::process
