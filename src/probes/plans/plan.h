#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "probes/syntax/request.h"
#include "probes/types/place.h"

namespace unspool::probes {

constexpr uint64_t kDefaultTextLimit = 256;
constexpr uint64_t kMaxTextLimit = 4000;
constexpr uint64_t kMaxAggregateSize = 1024;  // The most bytes shown of a structure or array.

// Where one value lies in an event's data, and how to read it.
struct Storage {
  enum class Shape : uint8_t { unavailable, bytes, text };

  // Bytes `offset` to `offset + size` of the value are at `at`.
  struct Part {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t at = 0;
  };

  Shape shape = Shape::unavailable;
  const Type* type = nullptr;
  unsigned index = 0;       // The value's bit in plan_results::kept.
  std::vector<Part> parts;  // For text, one part, whose size is the most bytes to show.
  // The strings that a structure's members point to, each with the member's offset.
  std::vector<Storage> texts;
  uint64_t member_offset = 0;
};

struct Column {
  std::string key;
  Format format = Format::by_type;
  bool is_result = false;  // Known only once the call returns.
  bool is_errno = false;   // A small negative value is shown with its errno name.
  Storage storage;
  Meaning meaning;
  Storage detail;  // What the value refers to, if its meaning needs that.
};

// A number that a summary adds up.
struct Amount {
  bool is_signed = false;
  bool is_time = false;
};

// What to read and decide at one site.
struct Plan {
  PlanSteps on_entry;
  PlanSteps on_return;
  bool is_paired = false;          // The event is complete only when the call returns.
  bool decides_on_return = false;  // The return may reject what the entry accepted.
  uint64_t entry_size = 0;         // Bytes of data that the entry leaves for the return.
  uint64_t size = 0;
  uint64_t reread_values = 0;  // As in abi::probe_site.

  std::vector<Column> columns;  // In a summary, these are the key.
  std::optional<Amount> summed;
  std::optional<Amount> measured;
  bool measures_duration = false;  // The measured amount is the duration, which needs no fetch.
  bool shows_stack = false;
  bool shows_duration = false;
  bool shows_branches = false;

  // The errors of fields that make no sense at this site, keyed by offset in the request's text.
  // Such fields are shown as unavailable, since a glob's other sites may have them.
  std::map<size_t, Error> mistakes;
};

struct PlanOptions {
  uint64_t text_limit = kDefaultTextLimit;
  bool errors_only = false;
  // Pairs entry with return at every site that returns. A summary that measures nothing else then
  // measures the duration.
  bool always_pair = false;
  bool can_return = true;  // Whether this site's returns can be seen.
  // A string that can't be read on entry is tried again on return. This suits system calls, which
  // fault in the pages that they read.
  bool rereads_text = false;
  std::optional<unsigned> goroutine_register;  // Set if the call's stack may move, as in Go.
};

// Whether the request names something that only a call's return gives.
bool mentions_return(const Request& request);

// Returns how long a call that its entry has not rejected must last, to meet the request's
// condition whatever it goes on to return. That is UINT64_MAX unless the condition sets a least
// duration.
uint64_t sure_after(const Request& request);

// Compiles `request` for one site. Throws only if the plan exceeds a limit; other errors are left
// in Plan::mistakes.
Plan make_plan(const Request& request, const Signature& signature, const PlanOptions& options);

}  // namespace unspool::probes
