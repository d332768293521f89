#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <optional>

#include "base/clock.h"
#include "base/file.h"
#include "formats/json_formats.h"
#include "formats/json_writer.h"
#include "formats/string_table.h"
#include "formats/tracks.h"
#include "profile/frames.h"

namespace unspool::formats {
namespace {

using namespace profile;
using Cell = std::optional<int64_t>;

// In the order of FrameKind. The grey one is the default.
constexpr std::array<std::pair<const char*, const char*>, 5> kCategories{{{"Native", "yellow"},
                                                                          {"Kernel", "orange"},
                                                                          {"JIT", "green"},
                                                                          {"Interpreted", "blue"},
                                                                          {"Other", "grey"}}};

double milliseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / kMillisecond; }

// Distinct rows, written as an array for each column.
template <size_t Columns>
class Table {
 public:
  int64_t intern(const std::array<Cell, Columns>& row) {
    const auto [entry, added] = ids_.try_emplace(row, rows_.size());
    if (added) rows_.push_back(row);
    return entry->second;
  }

  // The columns about JS hold booleans.
  void write(JsonWriter& json, std::string_view name,
             const std::array<std::string_view, Columns>& columns) const {
    json.key(name).open('{').member("length", rows_.size());
    for (size_t column = 0; column < Columns; ++column) {
      const bool is_flag = columns[column].ends_with("JS");
      json.array(columns[column], rows_, [&](const auto& row) {
        if (!row[column]) return void(json.value(nullptr));
        is_flag ? json.value(*row[column] != 0) : json.value(*row[column]);
      });
    }
    json.close();
  }

 private:
  absl::flat_hash_map<std::array<Cell, Columns>, int64_t> ids_;
  std::vector<std::array<Cell, Columns>> rows_;
};

// In this version of the format, each thread has tables of its own.
class ThreadTables {
 public:
  ThreadTables(const Profile& profile, StringTable& strings)
      : profile_(profile), strings_(strings) {}

  Cell stack(StackId id) {
    const auto [entry, added] = stack_ids_.try_emplace(id);
    if (!added) return entry->second;
    Cell prefix;
    const auto locations = profile_.stacks[id];
    for (size_t i = locations.size(); i-- > 0;) {
      for (const int64_t frame : frames_of(locations[i])) prefix = stacks_.intern({frame, prefix});
    }
    return entry->second = prefix;
  }

  void write(JsonWriter& json) const {
    stacks_.write(json, "stackTable", {"frame", "prefix"});
    frames_.write(json, "frameTable",
                  {"address", "inlineDepth", "category", "subcategory", "func", "nativeSymbol",
                   "innerWindowID", "line", "column"});
    functions_.write(
        json, "funcTable",
        {"name", "isJS", "relevantForJS", "resource", "fileName", "lineNumber", "columnNumber"});
    resources_.write(json, "resourceTable", {"lib", "name", "host", "type"});
    symbols_.write(json, "nativeSymbols", {"libIndex", "address", "name", "functionSize"});
  }

 private:
  static Cell unless_zero(uint32_t number) { return number == 0 ? Cell() : Cell(number); }

  const std::vector<int64_t>& frames_of(LocationId id) {
    std::vector<int64_t>& frames = frame_ids_[id];
    if (!frames.empty()) return frames;
    const Location& location = profile_.locations[id];
    const Function unnamed{.name = address_name(profile_, location)};
    const auto function_at = [&](size_t depth) -> const Function& {
      if (location.lines.empty()) return unnamed;
      return profile_.functions[location.lines.rbegin()[static_cast<ptrdiff_t>(depth)].function];
    };
    int64_t address = -1;
    int64_t resource = -1;
    Cell symbol;  // Sharing it is what marks a frame as inlined into the one before.
    if (location.object != kNoObject) {
      constexpr int64_t kLibrary = 1;
      const uint32_t name = strings_.index(base_name(profile_.objects[location.object].path));
      resource = resources_.intern({location.object, name, {}, kLibrary});
      symbol = symbols_.intern({location.object, 0, strings_.index(function_at(0).name), {}});
      if (location.address <= INT32_MAX) address = static_cast<int64_t>(location.address);
    }
    for (size_t depth = 0; depth < std::max<size_t>(1, location.lines.size()); ++depth) {
      const Function& function = function_at(depth);
      const Line line =
          location.lines.empty() ? Line{} : location.lines[location.lines.size() - 1 - depth];
      const int64_t row = functions_.intern({strings_.index(function.name),
                                             location.kind == FrameKind::interpreted,
                                             false,
                                             resource,
                                             unless_zero(strings_.index(function.file)),
                                             unless_zero(function.start_line),
                                             {}});
      frames.push_back(frames_.intern({address,
                                       depth,
                                       static_cast<int64_t>(location.kind),
                                       0,
                                       row,
                                       symbol,
                                       {},
                                       unless_zero(line.line),
                                       unless_zero(line.column)}));
    }
    return frames;
  }

  const Profile& profile_;
  StringTable& strings_;
  absl::flat_hash_map<StackId, Cell> stack_ids_;
  absl::flat_hash_map<LocationId, std::vector<int64_t>> frame_ids_;
  Table<2> stacks_;
  Table<9> frames_;
  Table<7> functions_;
  Table<4> resources_;
  Table<4> symbols_;
};

void write_meta(JsonWriter& json, const Profile& profile, const Event& event) {
  json.key("meta").open('{');
  json.raw(R"("version":31,"preprocessedProfileVersion":56,"processType":0,"stackwalk":1,)"
           R"("symbolicated":true,"markerSchema":[],"usesOnlyOneStackType":true,)"
           R"("sourceCodeIsNotOnSearchfox":true)");
  json.member("product", profile.title.empty() ? "Unspool" : profile.title);
  json.member("interval", event.period_ns == 0 ? 1 : milliseconds(event.period_ns));
  json.member("startTime", milliseconds(profile.start_epoch_ns));
  json.array("categories", kCategories, [&](const auto& category) {
    json.open('{').member("name", category.first).member("color", category.second);
    json.raw(R"("subcategories":["Other"])").close();
  });
  json.close();
}

void write_thread(JsonWriter& json, const Profile& profile, Unit unit, const Track& track,
                  StringTable& strings, absl::flat_hash_set<uint32_t>& tids) {
  const Thread& thread = profile.threads[track.thread];
  json.open('{').member("name", thread.name.empty() ? thread_name(thread) : thread.name);
  json.member("processName", process_name(thread));
  json.member("pid", std::to_string(thread.pid)).member("isMainThread", thread.pid == thread.tid);
  // A thread that changed its name is two tracks, and the viewer wants each id once.
  tids.insert(thread.tid).second
      ? json.member("tid", thread.tid)
      : json.member("tid", fmt::format("{}.{}", thread.tid, track.thread));
  json.raw(R"("processType":"default","processStartupTime":0,"registerTime":0,)"
           R"("processShutdownTime":null,"unregisterTime":null,"pausedRanges":[],)"
           R"("markers":{"length":0,"data":[],"name":[],"startTime":[],"endTime":[],"phase":[],)"
           R"("category":[]})");

  ThreadTables tables(profile, strings);
  json.key("samples").open('{').member("length", track.samples.size());
  json.member("weightType", unit == Unit::nanoseconds ? "tracing-ms"
                            : unit == Unit::bytes     ? "bytes"
                                                      : "samples");
  json.array("stack", track.samples, [&](const Sample& sample) {
    const Cell stack = tables.stack(sample.stack);
    stack ? json.value(*stack) : json.value(nullptr);
  });
  json.array("time", track.samples,
             [&](const Sample& sample) { json.value(milliseconds(sample.time_ns)); });
  json.array("weight", track.samples, [&](const Sample& sample) {
    unit == Unit::nanoseconds ? json.value(milliseconds(sample.value)) : json.value(sample.value);
  });
  json.close();
  tables.write(json);
  json.close();
}

}  // namespace

void write_firefox(const Profile& profile, EventId shown, const ByteSink& sink) {
  StringTable strings;
  absl::flat_hash_set<uint32_t> tids;
  JsonWriter json(sink);
  json.open('{');
  write_meta(json, profile, profile.events[shown]);
  json.array("libs", profile.objects, [&](const Object& object) {
    json.open('{').member("name", base_name(object.path)).member("path", object.path);
    json.member("debugName", base_name(object.path)).member("debugPath", object.path);
    json.member("codeId", object.build_id).raw(R"("arch":"","breakpadId":"")").close();
  });
  json.array("threads", tracks_of(profile, shown), [&](const Track& track) {
    write_thread(json, profile, profile.events[shown].unit, track, strings, tids);
  });
  json.key("shared").open('{');
  json.array("stringArray", strings.strings(), [&](const std::string& text) { json.value(text); });
  json.close().close();
}

}  // namespace unspool::formats
