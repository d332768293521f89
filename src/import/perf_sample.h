#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "import/perf_header.h"

namespace unspool::import {

// The fields of a PERF_RECORD_SAMPLE that a profile needs. It points into the record.
struct PerfSample {
  // Nothing if the header does not list its event. Throws if the record is too short.
  static std::optional<PerfSample> parse(const PerfHeader& header, ByteSpan record);

  uint32_t event = 0;  // An index into PerfHeader::events.
  uint16_t mode = 0;   // PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER or another.
  uint64_t ip = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint64_t time = 0;
  std::optional<uint32_t> cpu;
  uint64_t period = 0;
  // With `-e {A,B}:S`: the id of each counter in the group, and its total so far.
  std::vector<std::pair<uint64_t, uint64_t>> counts;
  ByteSpan call_chain;
  ByteReader user_state;  // At the user registers, if the event has them.
};

// The time of any of the kernel's records; zero if it has none, as for those that perf made up.
uint64_t time_of(const PerfHeader& header, ByteSpan record);

// The addresses that the kernel gave for a sample, innermost first.
struct CallChain {
  explicit CallChain(const PerfSample& sample);

  std::vector<uint64_t> kernel;
  std::vector<uint64_t> user;     // A return address has had one subtracted.
  bool has_other_frames = false;  // Such as a guest's, or those that a later record holds.
};

}  // namespace unspool::import
