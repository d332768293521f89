#include "trace/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "probes/plans/decoded_text.h"

namespace unspool::trace {
namespace {

constexpr size_t kWidestSymbolColumn = 60;

void append_field(std::string& out, const Hit& event, const probes::Column& column) {
  out += printable(column.key);
  out += '=';
  probes::append_for_people(out, column, event.fetched());
}

class TextWriter final : public Writer {
 public:
  explicit TextWriter(const WriterOptions& options) : options_(options) {}

  void write(const Hit& event, std::string& out) override {
    const bool is_lone_return = options_.separates_ends && event.is_end();
    append_columns(out, event,
                   options_.separates_ends ? event.record.header.time : event.start_ns(),
                   options_.origin_ns);
    if (is_lone_return) {
      out += "<- " + printable(event.name);
    } else {
      if (options_.separates_ends) out += event.is_entry() ? "-> " : "   ";
      append_call(out, event);
    }
    if (!event.is_entry()) append_results(out, event);
    if (event.is_end() && (is_lone_return || event.plan().shows_duration)) {
      out += " duration=" + (event.is_return() ? format_duration(event.record.duration) : "?");
    }
    out += '\n';
    if (!is_lone_return) append_stack(out, event);
    append_branches(out, event);
  }

 private:
  WriterOptions options_;
};

}  // namespace

std::string text_heading(bool with_durations) {
  return fmt::format("{:>11} {:>7} {:>7} {:15} {}EVENT\n", "TIME", "PID", "TID", "COMM",
                     with_durations ? "  DURATION  " : "");
}

void append_columns(std::string& out, const Hit& event, uint64_t time_ns, uint64_t origin_ns) {
  const uint64_t elapsed = time_ns - std::min(time_ns, origin_ns);
  fmt::format_to(std::back_inserter(out), "{:4}.{:06} {:7} {:7} {:15} ", elapsed / kSecond,
                 elapsed % kSecond / kMicrosecond, event.record.header.pid, event.record.header.tid,
                 printable(event.thread_name));
}

void append_call(std::string& out, const Hit& event) {
  out += printable(event.name);
  out += '(';
  std::string_view separator;
  for (const probes::Column& column : event.plan().columns) {
    if (column.is_result) continue;
    out += std::exchange(separator, ", ");
    append_field(out, event, column);
  }
  out += ')';
}

void append_results(std::string& out, const Hit& event) {
  for (const probes::Column& column : event.plan().columns) {
    if (!column.is_result) continue;
    out += ' ';
    append_field(out, event, column);
  }
}

std::string symbol_and_offset(const naming::NamedFrame& place) {
  const std::string& name = place.functions.back().name;
  return place.offset ? fmt::format("{}+{:#x}", name, *place.offset) : name;
}

void end_line(std::string& out) {
  out.erase(out.find_last_not_of(' ') + 1);
  out += '\n';
}

void append_stack(std::string& out, const Hit& event) {
  if (event.plan().shows_stack) append_stack(out, event.stack);
}

void append_stack(std::string& out, const naming::NamedStack& stack) {
  if (!stack) {
    out += "    [stack lost]\n";
    return;
  }
  const auto symbol = [](const naming::NamedFrame& place,
                         const naming::NamedFrame::Function& function) {
    return &function == &place.functions.back() ? symbol_and_offset(place)
                                                : function.name + " (inlined)";
  };
  size_t width = 0;
  for (const naming::NamedFrame& place : *stack) {
    for (const naming::NamedFrame::Function& function : place.functions) {
      width = std::clamp(symbol(place, function).size(), width, kWidestSymbolColumn);
    }
  }
  for (const naming::NamedFrame& place : *stack) {
    const std::string address = place.address ? fmt::format("{:#x}", *place.address) : "";
    for (const naming::NamedFrame::Function& function : place.functions) {
      fmt::format_to(std::back_inserter(out), "    {:>18}  {:{}}  {}", address,
                     symbol(place, function), width, function.source);
      end_line(out);
    }
  }
}

void append_branches(std::string& out, const Hit& event) {
  if (!event.branches) return;
  const auto end = [&](size_t index) {
    const naming::NamedFrame& place = (*event.branches)[index];
    const std::string& source = place.functions.front().source;
    return symbol_and_offset(place) + (source.empty() ? "" : " (" + source + ")");
  };
  for (size_t from = 0; from + 1 < event.branches->size(); from += 2) {
    fmt::format_to(std::back_inserter(out), "    branch {:2}  {} -> {}\n", from / 2, end(from),
                   end(from + 1));
  }
}

std::unique_ptr<Writer> make_text_writer(const WriterOptions& options) {
  return std::make_unique<TextWriter>(options);
}

}  // namespace unspool::trace
