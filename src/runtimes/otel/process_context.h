#pragma once

#include <string>
#include <vector>

#include "process/system.h"
#include "unspool/profile.h"

namespace unspool::runtimes::otel {

// What an OpenTelemetry SDK has published about its process (OTEP 4719).
struct Published {
  // Returns nothing for an index that has no key.
  std::string_view thread_key(size_t index) const {
    return index < thread_keys.size() ? std::string_view(thread_keys[index]) : "";
  }

  // The resource's attributes, but for those that only describe the process, machine or SDK.
  profile::Labels labels;
  std::vector<std::string> thread_keys;  // Those of the attributes in threads' records.
};

// Keeps what comes before any damage.
Published parse_process_context(std::string_view payload);

// Finds and reads that in one process, which has it in a mapping named OTEL_CTX. Only the thread
// that handles records calls it.
class ProcessContext {
 public:
  ProcessContext(const process::System& system, process::Pid pid) : system_(system), pid_(pid) {}

  // Reads what has been published, unless that has been done since `time`.
  void update(uint64_t time);

  const Published& published() const { return published_; }

 private:
  void search();

  const process::System& system_;
  process::Pid pid_;
  uint64_t address_ = 0;  // Of the header, once it has been found.
  uint64_t next_search_ = 0;
  uint64_t search_gap_ = 0;
  uint64_t read_at_ = 0;
  uint64_t published_at_ = 0;  // Of what was last parsed, by the process's own account.
  Published published_;
};

}  // namespace unspool::runtimes::otel
