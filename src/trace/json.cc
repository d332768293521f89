#include "trace/json.h"

#include <fmt/format.h>

#include <iterator>

#include "probes/plans/decoded_text.h"
#include "trace/hit.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

void append_fields(std::string& out, const Hit& event) {
  FieldNotes notes;
  JsonList fields(out += R"(,"fields":{)");
  for (const probes::Column& column : event.plan().columns) {
    if (!column.is_result || !event.is_entry())
      append_field(fields, column, event.fetched(), notes);
  }
  notes.append_to(out += '}');
}

void append_branch_list(std::string& out, const std::vector<naming::NamedFrame>& ends) {
  out += R"(,"lbr":[)";
  JsonList branches(out);
  for (size_t from = 0; from + 1 < ends.size(); from += 2) {
    append_string(branches.next() += R"({"from":)", symbol_and_offset(ends[from]));
    append_string(out += R"(,"to":)", symbol_and_offset(ends[from + 1]));
    out += '}';
  }
  out += ']';
}

class JsonWriter final : public Writer {
 public:
  explicit JsonWriter(const WriterOptions& options) : separates_ends_(options.separates_ends) {}

  void write(const Hit& event, std::string& out) override {
    const bool is_lone_return = separates_ends_ && event.is_end();
    append_string(out += R"({"probe":)", event.probe);
    if (event.is_entry()) out += R"(,"phase":"enter")";
    if (is_lone_return) out += R"(,"phase":"exit")";
    fmt::format_to(std::back_inserter(out), R"(,"time_ns":{},"pid":{},"tid":{},"comm":)",
                   separates_ends_ ? event.record.header.time : event.start_ns(),
                   event.record.header.pid, event.record.header.tid);
    append_string(out, event.comm());
    if (event.thread_name != event.comm()) append_string(out += R"(,"thread":)", event.thread_name);
    append_fields(out, event);
    if (event.is_return() && (is_lone_return || event.plan().shows_duration)) {
      fmt::format_to(std::back_inserter(out), R"(,"duration_ns":{})", event.record.duration);
    } else if (is_lone_return || (event.plan().shows_duration && !event.is_entry())) {
      out += R"(,"duration_ns":null)";
    }
    if (event.plan().shows_stack) append_frames(out += R"(,"stack":)", event.stack);
    if (event.branches) append_branch_list(out, *event.branches);
    out += "}\n";
  }

 private:
  bool separates_ends_;
};

}  // namespace

void FieldNotes::append_to(std::string& out) const {
  if (!decoded.empty()) out += R"(,"decoded":{)" + decoded + '}';
  if (!truncated.empty()) out += R"(,"truncated":[)" + truncated + ']';
}

void append_string(std::string& out, std::string_view text) {
  probes::append_quoted(out, text, probes::Notation::json);
}

void append_field(JsonList& members, const probes::Column& column, const probes::Fetched& fetched,
                  FieldNotes& notes) {
  const auto add_key = [&](std::string& list) -> std::string& {
    append_string(list += list.empty() ? "" : ",", column.key);
    return list;
  };
  std::string& out = members.next();
  append_string(out, column.key);
  const bool is_whole = probes::append_value(out += ':', column, fetched, probes::Notation::json);
  const auto detail = fetched.text(column.detail);
  if (!is_whole || (detail && !detail->is_whole)) add_key(notes.truncated);
  if (std::string meaning; probes::append_decoded(meaning, column, fetched, probes::Notation::json))
    add_key(notes.decoded) += ':' + meaning;
}

void append_frames(std::string& out, const naming::NamedStack& stack) {
  if (!stack) {
    out += "null";
    return;
  }
  JsonList frames(out += '[');
  for (const naming::NamedFrame& frame : *stack) {
    for (const naming::NamedFrame::Function& function : frame.functions)
      append_string(frames.next(), function.label);
  }
  out += ']';
}

std::unique_ptr<Writer> make_json_writer(const WriterOptions& options) {
  return std::make_unique<JsonWriter>(options);
}

}  // namespace unspool::trace
