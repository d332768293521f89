#pragma once

#include <linux/perf_event.h>

#include "base/byte_reader.h"
#include "stacks/assembly.h"

namespace unspool::stacks {

// PERF_RECORD_LOST, from an event whose sample_type is PERF_SAMPLE_TIME.
struct LostRecord {
  perf_event_header header;
  uint64_t id = 0;
  uint64_t count = 0;
  uint64_t time = 0;  // By this time the ring had room again.
};

// Updates the process table from one of perf's MMAP2, COMM, FORK, EXIT and LOST records, and passes
// over any other. Only the thread that handles records may call it, in order of time.
void handle_process_record(ByteSpan record, Assembly& assembly);

}  // namespace unspool::stacks
