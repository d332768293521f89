#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "bpf/probe_abi.h"
#include "naming/stack_names.h"
#include "probes/plans/value_text.h"
#include "probes/watch_list.h"
#include "unspool/tracer.h"

namespace unspool::trace {

// A traced event, ready to be written.
struct Hit {
  const probes::Watch* watch = nullptr;
  std::string_view name;  // The site's, or for folded code the function's if its caller tells.
  // One that would match this site alone, as far as names can tell. It lasts only for write().
  std::string_view probe;
  abi::probe_record record{};
  std::string thread_name;  // A runtime's name for the thread, or else comm().
  Bytes data;
  naming::NamedStack stack;  // Null if it was not asked for, or was lost.
  naming::NamedStack branches;

  const probes::Plan& plan() const { return watch->plan; }
  probes::Fetched fetched() const { return {record.call.results.kept, data}; }
  std::string_view comm() const { return {record.comm, strnlen(record.comm, sizeof record.comm)}; }
  bool is_entry() const { return record.phase == abi::PHASE_ENTRY; }
  bool is_return() const { return record.phase == abi::PHASE_RETURN; }
  // It returned, or was last seen at a tail call and so has no result or duration.
  bool is_end() const { return is_return() || record.phase == abi::PHASE_TAIL_CALL; }
  uint64_t start_ns() const { return record.call.started; }
  uint64_t end_ns() const { return record.call.started + record.duration; }
};

// One way to show events, by appending to `out`. The writing thread calls it.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual void write(const Hit& event, std::string& out) = 0;
  // Is called between batches, and at the end with the greatest time there is.
  virtual void pass_time(uint64_t /*now*/, std::string& /*out*/) {}
};

struct WriterOptions {
  uint64_t origin_ns = 0;       // Text gives times from this on.
  bool separates_ends = false;  // A call's entry and return are each an event.
};

std::unique_ptr<Writer> make_text_writer(const WriterOptions& options);
std::unique_ptr<Writer> make_json_writer(const WriterOptions& options);
// Appends nothing, but passes each event on.
std::unique_ptr<Writer> make_callback_writer(const WriterOptions& options,
                                             std::function<void(const TraceEvent&)> on_event);
// These need TraceDetail::every_end, and whole_calls.
std::unique_ptr<Writer> make_tree_writer(const WriterOptions& options);
std::unique_ptr<Writer> make_perfetto_writer();

}  // namespace unspool::trace
