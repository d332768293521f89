#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <optional>

#include "bpf/runtimes/hotspot/layout.h"
#include "runtimes/hotspot/method.h"
#include "runtimes/hotspot/tables.h"

namespace unspool::runtimes::hotspot {

// Names the generated code that is no method's: intrinsics, adapters, and the ways into the JVM.
// Only the thread that handles records calls it.
class Stubs {
 public:
  // `library` must outlive this.
  Stubs(const elf::File& library, uint64_t bias, const Tables& tables, const Memory& memory,
        const abi::hotspot_layout& layout);

  // Returns null if the blob's name can't be read.
  CodePtr find(uint64_t blob, uint64_t address, uint64_t time);

 private:
  struct Routine {
    uint64_t start = 0;
    CodePtr code;
  };

  const Routine* routine_at(uint64_t address) const;
  void read_routines();

  const elf::File& library_;
  uint64_t bias_;
  const Memory& memory_;
  const abi::hotspot_layout& layout_;
  int version_;
  std::optional<uint64_t> list_;  // The address of the list of routines, or zero if there is none.
  uint64_t next_reading_ = 0;
  absl::btree_map<uint64_t, Routine> routines_;  // By end address.
  absl::flat_hash_map<uint64_t, MethodPtr> blobs_;
};

}  // namespace unspool::runtimes::hotspot
