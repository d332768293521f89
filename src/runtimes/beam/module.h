#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <vector>

#include "runtimes/beam/atoms.h"
#include "runtimes/beam/frame_sizes.h"
#include "runtimes/code.h"

namespace unspool::runtimes::beam {

// One loaded module, whose functions are read as they are met. The thread that handles records uses
// it.
class Module {
 public:
  struct Range {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  Module() = default;
  Module(Range range, const Memory& memory);

  // Whether this very code is still there, and not a module that was loaded in its place.
  bool is_at(Range range, const Memory& memory) const;

  bool is_read() const { return !starts_.empty(); }
  // Whether the address is in a function, rather than in the helpers around them.
  bool has_function_at(uint64_t address) const;
  // These two need such an address. The first returns null if the function can't be read. Positions
  // in its code are addresses.
  CodePtr function_at(uint64_t address, const Atoms& atoms, const Memory& memory);
  std::optional<int32_t> frame_words_at(uint64_t address, const Memory& memory);

  size_t bytes() const { return bytes_; }

 private:
  size_t index_of(uint64_t address) const;
  size_t read_fingerprint(const Memory& memory) const;
  CodePtr read_function(size_t index, const Atoms& atoms, const Memory& memory) const;

  Range range_;
  size_t table_offset_ = 0;       // Where the header has `starts_`.
  std::vector<uint64_t> starts_;  // Of each function's description, and then the end of the last.
  uint64_t line_table_ = 0;
  size_t fingerprint_ = 0;
  size_t bytes_ = sizeof(Module);
  absl::flat_hash_map<size_t, CodePtr> functions_;
  absl::node_hash_map<size_t, FrameSizes> frame_sizes_;
};

}  // namespace unspool::runtimes::beam
