#pragma once

#include <string>
#include <vector>

#include "triggers/probes/trace_trigger.h"

namespace unspool::trace {

// How often one probe fired, and how long its calls took.
struct Latencies {
  std::string probe;
  bool has_durations = false;
  triggers::Histogram buckets;

  abi::tally total() const;
  // The mean of the bucket that holds the call of that rank, which is within a sixteenth of it.
  uint64_t percentile(unsigned percent) const;
};

// Each ends its lines, and puts the probes that took longest first.
std::string latencies_as_text(std::vector<Latencies> probes);
std::string latencies_as_json(std::vector<Latencies> probes);

}  // namespace unspool::trace
