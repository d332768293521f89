#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "base/worker.h"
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

// Compiles unwind tables and copies them into the arena. It does both on a thread of its own, the
// table thread, because either can take long enough for the rings to fill.
//
// The caller's thread makes requests at the start, and the collection thread from then on. `mutex_`
// guards `jobs_` and `results_`; only the table thread uses `cache_`.
class TableLoader {
 public:
  struct Result {
    process::FileIdentity identity;
    std::optional<LoadedTable> table;  // Empty if there was no room, or the request lapsed.
    uint64_t bytes = 0;                // The table's size; zero if the request lapsed.
  };

  TableLoader(Arena& arena, const std::string& cache_folder, Log& log);

  // Queues the loading of a file's table. The request lapses if the FrameInfoCache drops `info`
  // before its turn comes, so a backlog holds no memory.
  void request(const process::FileIdentity& identity, const stacks::FrameInfoPtr& info);
  // Asks the table thread to grow the arena, to make room for views. Does nothing if any job is
  // already queued.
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
  std::deque<Job> jobs_;  // The job under way stays at the front until it is done.
  std::vector<Result> results_;
  Worker thread_;
};

}  // namespace unspool::kernel
