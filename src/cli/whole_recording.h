#pragma once

#include <cstdint>
#include <vector>

#include "base/log.h"
#include "base/unique_fd.h"
#include "profile/builder.h"

namespace unspool::cli {

// All that a live view has captured, for its -o files. The view itself grows coarser with age, so
// this keeps the samples in a temporary file.
class WholeRecording {
 public:
  explicit WholeRecording(Log& log) : log_(log) {}

  // Only the last profile's snapshot of live memory is kept.
  void add(const profile::Profile& latest, bool is_last);

  profile::Profile finish() &&;

 private:
  void write_batch();

  Log& log_;
  profile::Builder batch_;  // What is not in the file.
  UniqueFd file_;           // Each earlier batch as pprof, end to end.
  std::vector<uint64_t> sizes_;
  bool has_failed_ = false;
};

}  // namespace unspool::cli
