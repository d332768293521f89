#pragma once

#include <cstdint>

#include "bpf/hash.h"
#include "bpf/runtimes/abi.h"

// A capture's file `records` holds layout_stamp(), and then an EntryHeader and a record for each
// record that a session handled, in that order.
namespace unspool::captures {

struct EntryHeader {
  uint32_t origin = 0;  // A stacks::RecordOrigin.
  uint32_t size = 0;    // Of the record that follows, without its padding to 8 bytes.
};

// Changes with most changes to the records' layouts, after which captures must be recorded again.
inline uint64_t layout_stamp() {
  uint64_t stamp = 0;
  for (const uint64_t fact :
       {sizeof(abi::stack_record), sizeof(abi::hand_off_record), sizeof(abi::tally_record),
        sizeof(abi::runtime_record), sizeof(abi::text_record), uint64_t{abi::RECORD_TRIGGER}}) {
    stamp = abi::mix(stamp, fact);
  }
  return stamp;
}

}  // namespace unspool::captures
