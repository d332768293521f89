#include "formats/frame_columns.h"

#include <fmt/core.h>

#include "formats/wording.h"

namespace unspool::formats {

std::string source_of(const profile::ShownFunction& frame) {
  return frame.line == 0 ? frame.short_file : fmt::format("{}:{}", frame.file, frame.line);
}

std::string source_heading(profile::Granularity granularity) {
  return granularity == profile::Granularity::line ? "Line" : "File";
}

Cells state_cells(const profile::ByState& cost, bool has_waits) {
  Cells cells;
  for (const int64_t part : cost) {
    const bool is_shown = has_waits && part != 0;
    cells.push_back(is_shown ? fmt::format("{:.0f}%", percent(part, profile::sum_of(cost))) : "");
  }
  return cells;
}

Cells state_headings() { return {"Running", "CPU wait", "Sleeping", "I/O"}; }

void write_frame(JsonWriter& json, const profile::ShownFunction& frame) {
  json.member("name", frame.name).member("kind", kKindNames[static_cast<size_t>(frame.kind)]);
  for (const auto& [key, text] : {std::pair("object", frame.object), {"file", frame.file}}) {
    text.empty() ? json.member(key, nullptr) : json.member(key, text);
  }
  frame.line == 0 ? json.member("line", nullptr) : json.member("line", frame.line);
}

}  // namespace unspool::formats
