#pragma once

#include <mutex>

#include "agent/labels/labeling.h"
#include "agent/namer.h"
#include "agent/publisher.h"
#include "agent/status.h"

namespace unspool::agent {

struct PipelineOptions {
  LabelOptions labels;
  symbols::Options symbols;
  capture::Naming naming = capture::Naming::now;
  PublisherOptions publisher;
};

// What happens to each interval's recording: it is labelled, selected, named and published.
class Pipeline {
 public:
  Pipeline(PipelineOptions options, MemoryBudget& budget, Log& log);

  void process(capture::Recording recording, uint64_t kernel_bytes);
  // For when no more are coming for a while.
  void rest();
  bool flush() { return publisher_.flush(); }

  // May be called from any thread.
  Status status() const;

 private:
  void count(const profile::Quality& quality, uint64_t excluded);

  MemoryBudget& budget_;
  Log& log_;
  Labeling labeling_;
  Namer namer_;
  Publisher publisher_;
  mutable std::mutex mutex_;
  Status counts_;
};

}  // namespace unspool::agent
