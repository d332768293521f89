#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "probes/plans/field_lookup.h"
#include "probes/plans/plan.h"

namespace unspool::probes {

// Whether `value` is shown, and compared, as a string.
bool is_text(const Value& value, Format format);

// Lays values out in an event's data, and gathers the code that fetches them. It lives for one call
// of make_plan, on the caller's thread.
class Fetches {
 public:
  explicit Fetches(const PlanOptions& options) : options_(options) {}

  // Adds code that fetches `value`, and returns where the data will lie. A `key` that was already
  // fetched in the same way is not fetched again, and gives the same Storage.
  Storage add(const std::string& key, const Value& value, Format format, uint64_t text_limit);

  // Whether the fetched value is final only once the call returns: it is a result, or a string that
  // may be read again then.
  bool is_final_on_return(const Value& value, Format format) const;

  PlanSteps& code(bool on_return) { return code_[on_return ? 1 : 0]; }
  uint64_t size() const { return size_; }
  uint64_t entry_size() const { return entry_size_; }

 private:
  Storage add_scalar(const Value& value);
  Storage add_aggregate(const Value& value);
  Storage add_text(Value value, uint64_t limit);
  void add_member_texts(const Value& value, uint64_t offset, Storage& whole);
  uint64_t reserve(uint64_t size, bool on_return);
  unsigned next_index();

  PlanOptions options_;
  std::array<PlanSteps, 2> code_;
  std::map<std::string, Storage> storages_;
  uint64_t size_ = 0;
  uint64_t entry_size_ = 0;
  unsigned values_ = 0;
};

}  // namespace unspool::probes
