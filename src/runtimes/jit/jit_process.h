#pragma once

#include <sys/types.h>

#include <mutex>
#include <optional>

#include "base/log.h"
#include "process/system.h"
#include "runtimes/jit/jit_dump.h"
#include "runtimes/jit/perf_map.h"

namespace unspool::runtimes::jit {

// Follows the perf map and jitdump that one process writes. As a Code, it stands for the addresses
// that had no name when they were sampled, and may have one by the time it is asked. The collection
// thread and a thread that is naming stacks may call it at once, so it has a lock.
class JitProcess final : public Code {
 public:
  // The process must still exist, or it will have no names.
  JitProcess(process::Pid pid, const process::System& system, Log& log);

  // `path` is within the process's root.
  void add_dump(const std::string& path);

  // Returns the function that was at `address` at that time, or null. From one call to the next,
  // times must not go backwards by much.
  std::shared_ptr<const Function> find(uint64_t address, uint64_t time);
  std::vector<SourcePosition> functions_at(uint64_t address) const override;
  bool has_addresses() const override { return true; }

  bool has_unwind_rules() const;

  // Reads the files for the last time. After this, files of the same names may be another
  // process's.
  void finish();

 private:
  struct FileState {
    uint64_t size = 0;
    uint64_t changed = 0;  // CLOCK_MONOTONIC, and no earlier than the truth.
  };

  std::optional<FileState> check(const UniqueFd& file, std::string_view name) const;
  void refresh(uint64_t time) const;
  void open_map() const;

  process::Pid pid_;
  const process::System& system_;
  Log& log_;
  uid_t user_ = 0;
  uint64_t started_ = 0;  // CLOCK_REALTIME
  std::string map_name_;

  mutable std::mutex mutex_;  // Guards all that follows.
  UniqueFd temporary_folder_;
  UniqueFd dump_;

  // These hold what has been read of the files.
  mutable uint64_t refreshed_ = 0;
  mutable UniqueFd map_;
  mutable PerfMapReader map_reader_;
  mutable JitDumpReader dump_reader_;
  mutable CodeMap mapped_;
  mutable CodeMap dumped_;
};

}  // namespace unspool::runtimes::jit
