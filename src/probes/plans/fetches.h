#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "probes/plans/plan.h"
#include "probes/plans/value.h"

namespace unspool::probes {

// Whether `value` is shown, and compared, as a string.
bool is_text(const Value& value, Format format);

// Lays values out in an event's data, and gathers the code that fetches them. It lives for one call
// of make_plan, on the caller's thread.
class Fetches {
 public:
  // With `feeds_summary`, the data begins with an abi::summary_entry.
  Fetches(const PlanOptions& options, bool feeds_summary);

  // Adds code that fetches `value`, and returns where the data will lie. A `key` that was already
  // fetched in the same way is not fetched again, and gives the same Storage.
  Storage add(const std::string& key, const Value& value, Format format, uint64_t text_limit);
  // Fetches what else is needed to show the meaning of `value`, if there is room for it.
  Storage add_detail(const Value& value);
  // Fetches whether the string `value` matches a glob. `matcher` is from glob_code().
  Storage add_match(const Value& value, const PlanSteps& matcher);
  // Fetches a number into the summary's entry, as abi::SUMMED_VALUE or abi::MEASURED_VALUE.
  void add_amount(const Value& value, unsigned index);

  // Has the entry keep the word that `code` computes. Returns code that gives it at the return.
  PlanSteps carry(const PlanSteps& code);
  // Returns `value` as the return sees it: the same number or pointer, but newer memory behind it.
  // With `by_address`, the number is read anew too.
  Value carry(Value value, bool by_address);

  // Whether the fetched value is final only once the call returns: it is a result, or a string that
  // may be read again then.
  bool is_final_on_return(const Value& value, Format format) const;

  PlanSteps& code(bool on_return) { return code_[on_return ? 1 : 0]; }
  uint64_t size() const { return size_; }
  uint64_t entry_size() const { return entry_size_; }
  bool has_results() const { return has_results_; }
  // The strings that are read again at the return if the entry could not read them, by bit.
  uint64_t reread_values() const { return reread_values_; }

 private:
  PlanSteps& code_for(const Value& value);
  Storage add_scalar(const Value& value);
  Storage add_aggregate(const Value& value);
  Storage add_text(Value value, uint64_t limit);
  Storage add_texts(const Value& value, plan_operation operation, uint64_t header, uint64_t limit);
  Storage add_buffers(const Value& value, uint64_t limit);
  bool read_text(const Value& value, uint64_t at, uint64_t limit, unsigned index,
                 const PlanSteps& afterwards);
  void add_member_texts(const Value& value, uint64_t offset, Storage& whole);
  PlanSteps following_stack(unsigned goroutine_register, const PlanSteps& recall);
  uint64_t reserve(uint64_t size, bool on_return);
  unsigned next_index();

  PlanOptions options_;
  std::array<PlanSteps, 2> code_;
  std::map<std::string, Storage> storages_;
  std::map<std::string, PlanSteps> carried_;  // By the bytes of the entry's code.
  std::optional<uint64_t> stack_bounds_at_;
  uint64_t size_ = 0;
  uint64_t entry_size_ = 0;
  uint64_t reread_values_ = 0;
  size_t members_visited_ = 0;
  unsigned values_ = 0;
  bool has_results_ = false;
};

}  // namespace unspool::probes
