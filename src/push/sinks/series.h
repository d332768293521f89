#pragma once

// Pyroscope and Parca both take a pprof file for each set of labels, named as in Prometheus.

#include <protozero/pbf_writer.hpp>

#include <map>
#include <string>
#include <vector>

#include "unspool/profile.h"

namespace unspool::push {

struct Series {
  std::map<std::string, std::string> labels;  // With __name__.
  std::string pprof;                          // Gzipped.
  std::vector<size_t> samples;                // Indices of those that it sums.

  uint64_t unpacked_bytes() const;
  // Adds each label as a message {1 name, 2 value}.
  void write_labels(protozero::pbf_writer& message, protozero::pbf_tag_type field) const;
};

// Only a server that reads the labels of samples gets threads' names there, and the ids of spans.
enum class ThreadNames : uint8_t { on_samples, on_series };

// `profile` has one event. Equal stacks of threads of one name are summed, since neither server
// keeps the times of samples.
std::vector<Series> series_of(const profile::Profile& profile, ThreadNames thread_names);

}  // namespace unspool::push
