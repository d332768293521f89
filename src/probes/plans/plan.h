#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "probes/syntax/request.h"
#include "probes/types/place.h"

namespace unspool::probes {

constexpr uint64_t kDefaultTextLimit = 256;
constexpr uint64_t kMaxTextLimit = 4000;
constexpr uint64_t kMaxAggregateSize = 1024;  // Bytes of a structure or array shown whole.

// Where one value lies in an event's data, and how to read it.
struct Slot {
  enum class Shape : uint8_t { unavailable, bytes, text };

  // Bytes `offset` to `offset + size` of the value are at `at`.
  struct Part {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t at = 0;
  };

  Shape shape = Shape::unavailable;
  const Type* type = nullptr;
  unsigned index = 0;       // Its bit in plan_results::kept.
  std::vector<Part> parts;  // For text, one part, whose size is the most bytes to show.
  // The strings that a structure's members point to, each with the member's offset.
  std::vector<Slot> texts;
  uint64_t member_offset = 0;
};

struct Column {
  std::string key;
  Format format = Format::by_type;
  bool is_result = false;  // Known only once the call returns.
  bool is_errno = false;   // A small negative number is an error's.
  Slot slot;
};

// What to read and decide at one site.
struct Plan {
  Code on_entry;
  Code on_return;
  bool is_paired = false;          // The event is complete only when the call returns.
  bool decides_on_return = false;  // The return may reject what the entry accepted.
  uint64_t entry_size = 0;         // Bytes of data that the entry leaves for the return.
  uint64_t size = 0;

  std::vector<Column> columns;
  bool shows_stack = false;
  bool shows_duration = false;
  bool shows_branches = false;

  // Fields that make no sense at this site, by their position in the request. They are shown as
  // unavailable, since a glob's other sites may have them.
  std::map<size_t, Error> mistakes;
};

struct PlanOptions {
  uint64_t text_limit = kDefaultTextLimit;
  bool errors_only = false;
  bool always_pair = false;  // Wherever the site returns.
  bool can_return = true;    // Whether this site's returns can be seen.
  // A string that can't be read on entry is tried again on return. Right for system calls, which
  // bring in the pages that they read.
  bool rereads_text = false;
};

// Whether the request names something that only a call's return gives.
bool mentions_return(const Request& request);

// Throws only if the plan is past a limit; see Plan::mistakes.
Plan make_plan(const Request& request, const Signature& signature, const PlanOptions& options);

}  // namespace unspool::probes
