#pragma once

#include <sys/types.h>

#include "base/log.h"
#include "process/procfs.h"
#include "runtimes/jit/jit_dump.h"
#include "runtimes/jit/perf_map.h"

namespace unspool::runtimes::jit {

// What one process has published about the code that it makes. As a Code, it stands for the
// addresses that had no name when they were sampled, and may have one by the time it is asked.
class JitProcess final : public Code {
 public:
  // The process must still exist, or it will have no names.
  JitProcess(process::Pid pid, Log& log);

  // `path` is within the process's root.
  void add_dump(const std::string& path);

  // Null if it is not known. Times must not go backwards by much.
  const Function* find(uint64_t address, uint64_t time);
  std::optional<SourcePosition> place_of(uint64_t address) const override;

  bool has_unwind_rules() const { return dump_reader_.has_unwind_rules(); }

  // Reads the files for the last time: from now on, their names may be another process's.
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
  Log& log_;
  uid_t user_ = 0;
  uint64_t started_ = 0;  // CLOCK_REALTIME
  std::string map_name_;
  UniqueFd temporary_folder_;
  UniqueFd dump_;

  // A cache of the files' content.
  mutable uint64_t refreshed_ = 0;
  mutable UniqueFd map_;
  mutable PerfMapReader map_reader_;
  mutable JitDumpReader dump_reader_;
  mutable CodeMap mapped_;
  mutable CodeMap dumped_;
};

}  // namespace unspool::runtimes::jit
