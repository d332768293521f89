#pragma once

#include <string>
#include <vector>

#include "process/system.h"
#include "unspool/profile.h"

namespace unspool::runtimes::otel {

// What an OpenTelemetry SDK has published about its process, in a mapping named OTEL_CTX (OTEP
// 4719). Only the thread that handles records calls it.
class ProcessContext {
 public:
  ProcessContext(const process::System& system, process::Pid pid) : system_(system), pid_(pid) {}

  // Reads what has been published, unless that has been done since `time`.
  void update(uint64_t time);

  // The resource's attributes, but for those that only describe the process, machine or SDK.
  const profile::Labels& labels() const { return labels_; }
  // The keys of the attributes in threads' records, by index.
  const std::vector<std::string>& thread_keys() const { return thread_keys_; }

 private:
  void search();
  void parse(std::string_view payload);

  const process::System& system_;
  process::Pid pid_;
  uint64_t address_ = 0;  // Of the header, once it has been found.
  uint64_t next_search_ = 0;
  uint64_t search_gap_ = 0;
  uint64_t read_at_ = 0;
  uint64_t published_at_ = 0;  // Of what was last parsed, by the process's own account.
  profile::Labels labels_;
  std::vector<std::string> thread_keys_;
};

}  // namespace unspool::runtimes::otel
