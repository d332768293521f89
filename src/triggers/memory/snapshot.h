#pragma once

#include <vector>

#include "triggers/memory/heap_ledger.h"

namespace unspool::triggers {

// The live blocks that one thread allocated at one site, in one context, at about the same time.
struct LiveSum {
  const Site* site = nullptr;
  Pid tid = 0;
  uint64_t time = 0;  // That of the oldest.
  stacks::ContextPtr context;
  SampleCount samples;
  Amount amount;
  bool keeps_growing = false;
};

// Sums the ledger's blocks, for a recording that began at `start`.
//
// A site keeps growing if it has blocks from all through the time since it began to allocate. A
// bounded cache has only recent ones, and what was set up once has only old ones.
std::vector<LiveSum> sum_live_blocks(const HeapLedger& ledger, uint64_t start, uint64_t now);

}  // namespace unspool::triggers
