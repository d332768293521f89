#pragma once

#include <string>
#include <string_view>

#include "trace/hit.h"

// The parts of an event's text.
namespace unspool::trace {

// The line that goes above the columns.
std::string text_heading(bool with_durations);

// Time, process, thread and name.
void append_columns(std::string& out, const Hit& event, uint64_t time_ns, uint64_t origin_ns);
// "submit(id=1, venue="north")"
void append_call(std::string& out, const Hit& event);
// " ret=100"
void append_results(std::string& out, const Hit& event);
// Each appends whole lines, if they were asked for.
void append_stack(std::string& out, const Hit& event);
void append_branches(std::string& out, const Hit& event);
// Appends a line for each frame, or one that says that the stack was lost.
void append_stack(std::string& out, const naming::NamedStack& stack);
// Removes the spaces at the end of `out`, and ends its line.
void end_line(std::string& out);

// "main+0x2a"
std::string symbol_and_offset(const naming::NamedFrame& place);

}  // namespace unspool::trace
