#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "runtimes/runtime.h"

namespace unspool::runtimes {

// Puts together the text_records of one description. The thread that handles records calls it.
class DescriptionReader {
 public:
  // Gives the description once it has ended, unless a record was lost or a part was unreadable.
  std::optional<Description> add(const abi::text_record& record, ByteSpan piece);

 private:
  Description description_;
  uint64_t function_ = 0;
  uint16_t next_index_ = 0;
};

// Holds the functions of one runtime in one process, by the keys that its listed frames have. The
// kernel describes each function only once, so to forget any we must change the generation, on
// which all keys depend. The thread that handles records calls it.
class FunctionTable {
 public:
  explicit FunctionTable(uint64_t generation) : generation_(generation) {}

  uint64_t generation() const { return generation_; }

  void add(uint64_t key, CodePtr function, size_t text_bytes);
  // Returns null for a function that stacks leave out. A function that has not been described yet
  // is called "[unknown]" until it is.
  const Code* get(uint64_t key);

  bool is_full() const;
  // The last generation's functions are kept, for the samples that are still on their way.
  void start_afresh(uint64_t generation);

 private:
  class Awaited;

  uint64_t generation_;
  size_t bytes_ = 0;
  absl::flat_hash_map<uint64_t, CodePtr> functions_;
  absl::flat_hash_map<uint64_t, CodePtr> previous_functions_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<Awaited>> awaited_;
};

}  // namespace unspool::runtimes
