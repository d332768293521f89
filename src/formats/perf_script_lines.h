#pragma once

// The kinds of line that `perf script` prints. Each is given trimmed, and the results point into
// it.

#include <cstdint>
#include <optional>
#include <string_view>

namespace unspool::formats::perf_script {

// "server 12/34 [001] 56.789012: 250000 cpu-clock:ppp: REST". With -F, most of it may be left out.
struct Heading {
  // Between samples a line needs less to be taken for a heading than among a sample's frames, where
  // it needs a time.
  static std::optional<Heading> parse(std::string_view line, bool is_between_samples);

  std::string_view thread_name;
  std::optional<uint32_t> pid;
  uint32_t tid = 0;
  std::optional<int16_t> cpu;
  std::optional<int64_t> time_ns;
  int64_t period = 1;
  std::string_view event;
  std::string_view
      rest;  // The one frame of a sample without a call graph, or a tracepoint's fields.
};

// "1a40 parse+0x10 (/usr/bin/server)", or with "(inlined)" in place of the object.
struct Frame {
  static std::optional<Frame> parse(std::string_view line);

  uint64_t address = 0;
  std::string_view function;  // Empty if perf had no name.
  std::string_view object;    // Empty if it is not known.
  bool is_inlined = false;
};

// "parse.c:12", which -F +srcline puts after a frame, along with any "(inlined)".
struct SourceLine {
  static std::optional<SourceLine> parse(std::string_view line);

  std::string_view file;  // Empty if perf had none.
  uint32_t line = 0;
  bool is_inlined = false;
};

}  // namespace unspool::formats::perf_script
