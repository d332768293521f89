#include "trace/hit.h"

#include <absl/strings/numbers.h>

#include <utility>

#include "probes/plans/decoded_text.h"

namespace unspool::trace {
namespace {

TraceField field_of(const probes::Column& column, const probes::Fetched& fetched) {
  TraceField field{.name = column.key};
  probes::append_for_people(field.text, column, fetched);
  probes::append_decoded(field.decoded, column, fetched, probes::Notation::json);
  field.is_whole = probes::append_value(field.json, column, fetched, probes::Notation::json);
  if (int64_t number = 0; absl::SimpleAtoi(field.json, &number)) field.integer = number;
  return field;
}

// Gives a library's user each hit as a TraceEvent.
class CallbackWriter final : public Writer {
 public:
  CallbackWriter(const WriterOptions& options, std::function<void(const TraceEvent&)> on_event)
      : separates_ends_(options.separates_ends), on_event_(std::move(on_event)) {}

  void write(const Hit& hit, std::string& /*out*/) override {
    TraceEvent event{.probe = std::string(hit.probe),
                     .time_ns = separates_ends_ ? hit.record.header.time : hit.start_ns(),
                     .pid = hit.record.header.pid,
                     .tid = hit.record.header.tid,
                     .thread_name = hit.thread_name};
    if (hit.is_entry()) event.phase = TraceEvent::Phase::entry;
    if (separates_ends_ && hit.is_end()) event.phase = TraceEvent::Phase::exit;
    if (hit.is_return()) event.duration_ns = hit.record.duration;
    for (const probes::Column& column : hit.plan().columns) {
      if (!column.is_result || !hit.is_entry())
        event.fields.push_back(field_of(column, hit.fetched()));
    }
    if (hit.stack) {
      for (const naming::NamedFrame& frame : *hit.stack) {
        for (const auto& function : frame.functions)
          event.stack.push_back({function.name, function.source});
      }
    }
    on_event_(event);
  }

 private:
  bool separates_ends_;
  std::function<void(const TraceEvent&)> on_event_;
};

}  // namespace

std::unique_ptr<Writer> make_callback_writer(const WriterOptions& options,
                                             std::function<void(const TraceEvent&)> on_event) {
  return std::make_unique<CallbackWriter>(options, std::move(on_event));
}

}  // namespace unspool::trace
