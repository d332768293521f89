#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pprof_notes.h"
#include "formats/string_table.h"
#include "unspool/profile.h"

namespace unspool::formats::pprof {

// Encodes the labels of a profile's samples, for one call of write_pprof. Threads, contexts and
// causes recur, so each is encoded once.
class LabelWriter {
 public:
  // Says in `notes` which labels are those of contexts.
  LabelWriter(const profile::Profile& profile, StringTable& strings, Notes& notes);

  // Appends the sample's labels to its encoded message.
  void append(const profile::Sample& sample, std::string& message) const;

 private:
  std::string encode(const profile::Thread& thread, std::string_view prefix);
  void add_text(std::string& message, std::string_view key, std::string_view text);

  StringTable& strings_;
  uint32_t cpu_key_;
  uint32_t cpu_unit_;
  uint32_t time_key_;
  uint32_t duration_key_;
  uint32_t time_unit_;
  std::vector<std::string> threads_;  // These two are by id.
  std::vector<std::string> contexts_;
  absl::flat_hash_map<profile::ThreadId, std::string> causes_;
};

}  // namespace unspool::formats::pprof
