#pragma once

#include <absl/container/flat_hash_map.h>
#include <linux/perf_event.h>
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_reader.h"

namespace unspool::import {

struct PerfEvent {
  perf_event_attr attr{};
  std::string name;  // Empty if the file does not say.
};

// What a perf.data file says of its events and of the machine. Any of it may be missing.
struct PerfHeader {
  // `attr` may be shorter or longer than ours. `ids` are the 64-bit numbers that records go by.
  void add_event(ByteSpan attr, ByteSpan ids);
  // Reads the feature that has that bit in the file's header, unless it is of no use here.
  void add_feature(uint64_t bit, ByteSpan bytes);
  void add_build_id(ByteSpan record);
  void update_event(ByteSpan record);

  // Whether the file was recorded on this machine, as far as its name tells.
  bool is_from_this_host() const;
  // The same, and under the release of the kernel that is running now.
  bool is_from_this_kernel() const;
  // Whether it was recorded on a processor like ours.
  bool has_our_architecture() const;

  std::vector<PerfEvent> events;
  absl::flat_hash_map<uint64_t, uint32_t> events_by_id;
  std::map<std::string, std::string, std::less<>> build_ids;  // By path.
  std::string host_name;
  std::string kernel_release;
  std::string architecture;  // As `uname -m` gives it.
  std::vector<std::string> command_line;
  std::optional<uint64_t> clock_to_epoch_ns;  // What to add to a record's time.
  // These two are the file's own.
  uint64_t written_at_ns = 0;
  uid_t owner = 0;
};

}  // namespace unspool::import
