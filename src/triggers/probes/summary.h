#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bpf/probe_abi.h"
#include "probes/plans/value_text.h"
#include "stacks/stack.h"

namespace unspool::triggers {

// What some hits add up to.
struct Totals {
  // The measured values in a range that is at most a sixteenth wide, and never spans a power of
  // two.
  struct Bucket {
    uint64_t count = 0;
    uint64_t magnitudes = 0;  // Their sum, which may have wrapped.
  };

  uint64_t count = 0;
  uint64_t sum = 0;               // It wraps as a 64-bit number does.
  uint64_t unread = 0;            // The hits at which a value to sum or measure could not be read.
  std::map<int, Bucket> buckets;  // By abi::summary_key::bucket.

  Totals& operator+=(const Totals& other);
};

// The hits of one period, by key.
struct Summary {
  struct Row {
    uint32_t site = 0;
    // These three are from the first hit with this key.
    uint64_t kept = 0;
    Bytes data;
    stacks::StackPtr stack;  // Null if it is not part of the key, or was lost.
    Totals totals;
  };

  uint64_t end_ns = 0;
  std::vector<Row> rows;
  std::map<uint32_t, Totals> others;  // The hits whose keys have no row, by site.
};

// Puts a Summary together from the hits that the kernel sends whole, and from its tallies of the
// rest. The collection thread uses it.
class SummaryBuilder {
 public:
  void add_hit(const probes::Plan& plan, const abi::probe_record& record, ByteSpan data,
               stacks::StackPtr stack);
  // The hit that explains the tally's key must have been added already, if there is one.
  void add_tally(const probes::Plan& plan, const abi::summary_key& key,
                 const abi::summary_tally& tally);
  // Adds hits whose keys and measured values are unknown.
  void add_spill(const probes::Plan& plan, uint32_t site, const abi::summary_tally& tally);

  Summary take(uint64_t end_ns);

 private:
  // A site, its fetched key as text, and the frames and ending of its stack.
  using Identity = std::tuple<uint32_t, std::string, std::vector<stacks::Frame>, int>;

  Totals& totals_for(uint32_t site, std::optional<size_t> row);

  Summary summary_;
  absl::flat_hash_map<Identity, size_t> rows_by_identity_;
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, size_t> rows_by_hash_;
};

}  // namespace unspool::triggers
