#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "kernel/arena.h"
#include "stacks/frame_info_cache.h"
#include "unwind/table_cache.h"

namespace unspool::kernel {

// A table in the arena.
struct LoadedTable {
  unwind::AddressRange range;
  Allocation allocation;
  uint32_t rules_position = 0;
};

// Compiles tables and copies them into the arena on a thread of its own: either can take long
// enough for the rings to fill.
class TableLoader {
 public:
  struct Result {
    process::FileIdentity identity;
    std::optional<LoadedTable> table;  // None if there was no room for `bytes`.
    uint64_t bytes = 0;                // Zero if the request had lapsed.
  };

  TableLoader(Arena& arena, const std::string& cache_folder, Log& log);

  // The request lapses if the cache drops `info` before its turn, so a backlog holds no memory.
  void request(const process::FileIdentity& identity, const stacks::FrameInfoPtr& info);
  // Asks only that the arena be grown, for views.
  void request_room();

  std::vector<Result> take_results();
  void wait_until_idle();

 private:
  struct Job {
    process::FileIdentity identity;
    std::weak_ptr<const unwind::CallFrameInfo> info;
    bool is_for_room = false;
  };

  void run(const std::stop_token& stop);
  std::optional<Result> perform(const Job& job);

  Arena& arena_;
  unwind::TableCache cache_;
  Log& log_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> jobs_;  // The first stays here until it is done.
  std::vector<Result> results_;
  std::jthread thread_;
};

}  // namespace unspool::kernel
