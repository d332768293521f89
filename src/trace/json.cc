#include <fmt/format.h>

#include <iterator>

#include "trace/hit.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

// The arrays here are never long or deep.
class List {
 public:
  explicit List(std::string& out) : out_(out) {}

  std::string& next() { return out_ += std::exchange(separator_, ","); }

 private:
  std::string& out_;
  std::string_view separator_;
};

void append_string(std::string& out, std::string_view text) {
  probes::append_quoted(out, text, probes::Notation::json);
}

void append_fields(std::string& out, const Hit& event) {
  std::string cut;
  List cut_keys(cut);
  out += R"(,"fields":{)";
  List fields(out);
  for (const probes::Column& column : event.plan().columns) {
    if (column.is_result && event.is_entry()) continue;
    append_string(fields.next(), column.key);
    out += ':';
    if (!probes::append_value(out, column, event.fetched(), probes::Notation::json)) {
      append_string(cut_keys.next(), column.key);
    }
  }
  out += '}';
  if (!cut.empty()) out += R"(,"truncated":[)" + cut + ']';
}

void append_frames(std::string& out, const std::vector<naming::NamedFrame>& stack) {
  out += '[';
  List frames(out);
  for (const naming::NamedFrame& frame : stack) {
    for (const naming::NamedFrame::Function& function : frame.functions)
      append_string(frames.next(), function.label);
  }
  out += ']';
}

void append_branch_list(std::string& out, const std::vector<naming::NamedFrame>& ends) {
  out += R"(,"lbr":[)";
  List branches(out);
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
    if (event.plan().shows_stack) out += event.stack ? R"(,"stack":)" : R"(,"stack":null)";
    if (event.stack) append_frames(out, *event.stack);
    if (event.branches) append_branch_list(out, *event.branches);
    out += "}\n";
  }

 private:
  bool separates_ends_;
};

}  // namespace

std::unique_ptr<Writer> make_json_writer(const WriterOptions& options) {
  return std::make_unique<JsonWriter>(options);
}

}  // namespace unspool::trace
