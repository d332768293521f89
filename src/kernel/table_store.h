#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>

#include "kernel/table_loader.h"

namespace unspool::kernel {

// Tracks which files have a table in the kernel, and chooses the tables to evict when room runs
// out. The caller's thread uses it to preload tables at the start; the collection thread then calls
// it under the collector's lock.
class TableStore {
 public:
  TableStore(Arena& arena, stacks::FrameInfoCache& frame_info, const std::string& cache_folder,
             Log& log)
      : arena_(arena), frame_info_(frame_info), loader_(arena, cache_folder, log) {}

  // Notes that a stack ran through `file`, and requests the file's table if it is not loaded.
  void use(const process::MappedFilePtr& file, uint64_t now);

  // Returns the file's table for use in a view, or null if it is not loaded. The table is then kept
  // for as long as `file` is mapped, unless it is evicted.
  const LoadedTable* find(const process::MappedFilePtr& file);

  // Takes in the tables that the table thread has loaded. Returns true if it evicted any table.
  // Views may refer to that table, so they must then all be withdrawn.
  bool update(uint64_t now);

  // Returns a number that changes whenever a table is added.
  uint64_t generation() const { return generation_; }

  TableLoader& loader() { return loader_; }

 private:
  struct Entry {
    std::weak_ptr<const process::MappedFile> file;
    std::optional<LoadedTable> table;
    uint64_t last_used = 0;
    uint64_t next_attempt = 0;
  };

  bool evict(uint64_t bytes, uint64_t now);
  void drop_unmapped(uint64_t now);

  Arena& arena_;
  stacks::FrameInfoCache& frame_info_;
  absl::flat_hash_map<process::FileIdentity, Entry> entries_;
  uint64_t generation_ = 0;
  uint64_t next_sweep_ = 0;
  TableLoader loader_;
};

}  // namespace unspool::kernel
