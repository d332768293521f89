#pragma once

#include "import/chain_endings.h"
#include "import/recorded_kernel.h"
#include "import/recorded_system.h"
#include "stacks/assembly.h"

namespace unspool::import {

// Makes a Recording of the kernel's records in a perf.data file. Its events are the header's, each
// sample's value is its period, and its times count from the first sample.
class PerfReplay {
 public:
  PerfReplay(const PerfHeader& header, RecordedSystem& system, RecordedKernel& kernel,
             symbols::Symbolizer& symbolizer, Log& log);

  // Records must come in order of time.
  void handle(ByteSpan record);

  stacks::Recording finish();
  // By the file's own clock.
  uint64_t first_time() const { return first_time_; }

 private:
  void handle_mapping(ByteReader body);
  void handle_sample(const PerfSample& sample);
  const stacks::Stack& stack_of(const PerfSample& sample);
  // Adds to the total of all values, which has a limit, and returns the value.
  int64_t count_in(uint64_t period);

  const PerfHeader& header_;
  RecordedSystem& system_;
  RecordedKernel& kernel_;
  bool can_walk_;
  stacks::Assembly assembly_;
  ChainEndings chain_endings_;

  absl::flat_hash_map<std::pair<uint64_t, uint32_t>, uint64_t> last_counts_;  // By id and thread.
  uint64_t samples_ = 0;
  uint64_t total_ = 0;
  uint64_t first_time_ = 0;
  uint64_t duration_ = 0;
  // The kernel reports losses as they happen, and perf may count the same ones again as it ends.
  uint64_t lost_records_ = 0;
  uint64_t lost_samples_ = 0;
};

}  // namespace unspool::import
