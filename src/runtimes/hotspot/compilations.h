#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "bpf/runtimes/hotspot/layout.h"
#include "runtimes/hotspot/methods.h"

namespace unspool::runtimes::hotspot {

struct Call {
  MethodPtr method;
  uint32_t line = 0;
};

// Says which methods are running at an address in compiled code. HotSpot calls one compilation of a
// method an nmethod. It has a table of addresses, each with a scope: a method and a bytecode, and
// the scope that they were inlined in. Only the thread that handles records calls this.
class Compilations {
 public:
  Compilations(const Tables& tables, const Memory& memory, const abi::hotspot_layout& layout,
               Methods& methods);

  // `key` and `offset` are the function and the position of the HOTSPOT_COMPILED note about the
  // frame at `address`.
  CodeFrame identify(uint64_t key, uint32_t offset, uint64_t address, uint64_t time);

 private:
  struct Point {
    uint32_t offset = 0;  // In the blob.
    uint32_t scope = 0;   // An offset in the scopes, or zero for none.
  };

  struct Compilation {
    MethodPtr method;
    uint64_t scopes = 0;
    uint64_t metadata = 0;  // An array, by whose indices the scopes name their methods.
    std::vector<Point> points;
    absl::flat_hash_map<std::pair<uint32_t, uint32_t>, CodeFrame> frames;  // By the scopes around.

    size_t bytes() const;
  };

  std::optional<Compilation> read(uint64_t key, uint64_t time);
  std::vector<Call> read_calls(const Compilation& compilation, uint32_t scope, uint64_t time);
  bool is_still_there(uint64_t key) const;
  uint64_t blob_of(uint64_t key) const;

  const Memory& memory_;
  const abi::hotspot_layout& layout_;
  Methods& methods_;
  int version_;
  bool describes_all_code_;
  uint64_t method_;
  uint64_t points_, points_end_, point_size_, point_offset_, point_scope_;
  uint64_t scopes_;
  bool is_scopes_pointer_;
  std::optional<uint64_t> immutable_data_;  // From Java 23, points and scopes are outside the blob.
  std::optional<uint64_t> mutable_data_;    // From Java 25, so is the metadata.
  uint64_t metadata_, data_;
  Recent<Compilation> compilations_;
};

}  // namespace unspool::runtimes::hotspot
