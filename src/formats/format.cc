#include "formats/format.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/folded.h"
#include "formats/html.h"
#include "formats/json_formats.h"
#include "formats/otlp.h"
#include "formats/perfetto_trace.h"
#include "formats/pprof.h"
#include "formats/svg.h"

namespace unspool::formats {
namespace {

constexpr std::array kFormats{
    Format{".html", write_html},
    Format{".svg", write_svg},
    Format{".folded", write_folded},
    Format{".pb.gz", write_pprof},
    Format{".speedscope.json", write_speedscope},
    Format{".firefox.json", write_firefox},
    Format{".pftrace", write_perfetto},
    Format{".d3.json", write_d3},
    Format{".codeguru.json", write_codeguru},
    Format{".otlp", write_otlp},
};

std::string names_of(std::span<const profile::Event> events) {
  std::string list;
  for (const profile::Event& event : events)
    list.append(list.empty() ? "" : ", ").append(event.name);
  return list;
}

// These names can't be given a suffix.
bool is_stream(std::string_view path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path == "/dev/null" ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

}  // namespace

std::span<const Format> all_formats() { return kFormats; }

const Format& format_for(std::string_view path) {
  const std::string_view name = is_stream(path) ? ".folded" : path;
  for (const Format& format : kFormats) {
    if (name.ends_with(format.suffix)) return format;
  }
  throw Error(ErrorKind::usage, "can't tell the format of '{}' from its name", path);
}

profile::EventId find_event(std::span<const profile::Event> events, std::string_view name) {
  if (events.empty()) throw Error(ErrorKind::bad_input, "the profile has no events");
  if (name.empty()) return 0;
  const auto found = std::ranges::find(events, name, &profile::Event::name);
  if (found == events.end()) {
    throw Error(ErrorKind::usage, "the profile has no event '{}'", name)
        .with_remedy("choose from " + names_of(events));
  }
  return static_cast<profile::EventId>(found - events.begin());
}

}  // namespace unspool::formats
