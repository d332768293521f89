#pragma once

// Pyroscope and Parca both take a pprof file for each set of labels, named as in Prometheus.

#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "agent/sinks/protocol.h"

namespace unspool::agent {

struct Series {
  std::map<std::string, std::string> labels;  // With __name__.
  std::string pprof;                          // Gzipped.

  uint64_t unpacked_bytes() const;
  // Adds each label as a message {1 name, 2 value}.
  void write_labels(protozero::pbf_writer& message, protozero::pbf_tag_type field) const;
};

// Equal stacks of threads of one name are summed: neither server keeps the times of samples, and
// process and thread ids would only multiply what they store.
std::vector<Series> series_of(const Part& part);

}  // namespace unspool::agent
