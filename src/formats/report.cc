#include "formats/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "formats/text_table.h"
#include "formats/wording.h"
#include "profile/call_tree.h"
#include "profile/pattern.h"
#include "profile/ranking.h"

namespace unspool::formats {
namespace {

using namespace profile;

std::string share(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", percent(part, whole));
}

std::string shortened(std::string name) {
  constexpr size_t kLongest = 56;
  if (name.size() <= kLongest) return name;
  size_t end = kLongest - 3;
  while ((name[end] & 0xc0) == 0x80) --end;  // Not within a character.
  return name.substr(0, end) + "...";
}

std::string source_of(const Frame& frame) {
  if (frame.line == 0) return "";
  return fmt::format("{}:{}", frame.file, frame.line);
}

std::string rows_left_out(size_t count, size_t shown) {
  if (count <= shown) return "";
  return fmt::format("... and {} more; -n 0 shows all\n", format_count(count - shown));
}

bool is_allocator(const Frame& frame) {
  static const Pattern kNames(
      R"(^operator new|allocator(_traits)?(<.*>)?::allocate$|^__rust_.*alloc|^alloc::(alloc|raw_vec)::)"
      R"(|^(__(GI___)?libc_|x)?([mc]alloc|realloc(array)?)$)");
  return kNames.matches(frame.name);
}

// Every allocation ends in the allocator, and every hit in the probed code: who called it is news.
std::vector<Cost> rank_callers(const Profile& profile, const FrameTable& frames, EventId event) {
  std::vector<int64_t> own(frames.size());
  std::vector<bool> is_caller(frames.size());
  for (FrameId id = 0; id < frames.size(); ++id) is_caller[id] = !is_allocator(frames[id]);
  const std::vector<WeightedStack> stacks = weigh_stacks(profile, frames, event);
  std::vector<FrameId> path;
  for (const WeightedStack& stack : stacks) {
    const auto locations = profile.stacks[stack.stack];
    frames.expand(kNoFrame, locations.subspan(locations.size() > 1 ? 1 : 0), path);
    const auto caller = std::find_if(path.rbegin(), path.rend(), [&](FrameId id) {
      const FrameKind kind = frames[id].kind;
      return is_caller[id] && kind != FrameKind::kernel && kind != FrameKind::marker;
    });
    if (!path.empty()) own[caller == path.rend() ? path.back() : *caller] += stack.value;
  }
  std::vector<Cost> costs = rank_frames(profile, frames, stacks);
  for (Cost& cost : costs) cost.self = own[cost.frame];
  std::ranges::stable_sort(costs, std::greater(), &Cost::self);
  return costs;
}

}  // namespace

std::string hottest_functions(const Profile& profile, EventId event, size_t rows) {
  const FrameTable frames(profile, Granularity::function);
  const Event& kind = profile.events[event];
  const bool by_caller = kind.unit == Unit::bytes || kind.name.find(':') != std::string::npos;
  const std::vector<Cost> costs =
      by_caller ? rank_callers(profile, frames, event) : rank_frames(profile, frames, event);
  if (costs.empty()) return "";
  const int64_t whole = total_value(profile, event);
  TextTable table(
      {"Self", "Total", printable(kind.name), by_caller ? "Caller" : "Function", "Object"}, 3);
  for (const Cost& cost : std::span(costs).first(std::min(rows, costs.size()))) {
    if (cost.self == 0) break;
    table.add({share(cost.self, whole), share(cost.total, whole),
               format_value(cost.self, kind.unit), shortened(frames[cost.frame].label()),
               frames[cost.frame].object});
  }
  return table.text();
}

std::string report_heading(const Profile& profile, EventId event) {
  std::string text = profile.title.empty() ? "" : printable(profile.title) + "\n";
  text += describe_event(profile, event);
  if (profile.quality.taken != 0) text += "; " + describe_quality(profile.quality);
  std::string others;
  for (EventId other = 0; other < profile.events.size(); ++other) {
    if (other != event) others += " " + printable(profile.events[other].name);
  }
  if (!others.empty()) text += "\nOther events, for --show:" + others;
  return text + "\n\n";
}

std::string frame_table(const Profile& profile, const ReportOptions& options) {
  const FrameTable frames(profile, options.granularity);
  std::vector<Cost> costs = rank_frames(profile, frames, options.event);
  const int64_t whole = total_value(profile, options.event);
  std::erase_if(
      costs, [&](const Cost& cost) { return percent(cost.total, whole) < options.least_percent; });
  if (options.order == Measure::total) sort_by_total(costs);
  const Unit unit = profile.events[options.event].unit;
  const bool by_object = options.granularity == Granularity::object;
  TextTable table(
      {"Self%", "Self", "Total%", "Total", by_object ? "Object" : "Function", "Object", "Line"}, 4);
  for (const Cost& cost : std::span(costs).first(std::min(options.rows, costs.size()))) {
    const Frame& frame = frames[cost.frame];
    table.add({share(cost.self, whole), format_value(cost.self, unit), share(cost.total, whole),
               format_value(cost.total, unit), by_object ? frame.name : frame.label(), frame.object,
               source_of(frame)});
  }
  return costs.empty() ? "" : table.text() + rows_left_out(costs.size(), options.rows);
}

std::string thread_table(const Profile& profile, const ReportOptions& options) {
  std::vector<int64_t> values(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    if (sample.event == options.event) values[sample.thread] += sample.value;
  }
  // Entries that differ only in their labels are one thread.
  using Key = std::tuple<uint32_t, uint32_t, std::string, std::string>;
  std::map<Key, int64_t> sums;
  const int64_t whole = total_value(profile, options.event);
  for (ThreadId id = 0; id < values.size(); ++id) {
    const Thread& thread = profile.threads[id];
    if (values[id] != 0)
      sums[{thread.pid, thread.tid, thread.process_name, thread.name}] += values[id];
  }
  std::vector<std::pair<int64_t, Key>> rows;
  for (const auto& [key, sum] : sums) {
    if (percent(sum, whole) >= options.least_percent) rows.emplace_back(-sum, key);
  }
  std::ranges::sort(rows);

  const auto id_text = [](uint32_t id) { return id == 0 ? "" : std::to_string(id); };
  TextTable table({"Total%", "Total", "PID", "TID", "Process", "Thread"}, 4);
  for (const auto& [negated, key] : std::span(rows).first(std::min(options.rows, rows.size()))) {
    const auto& [pid, tid, process, thread] = key;
    table.add({share(-negated, whole), format_value(-negated, profile.events[options.event].unit),
               id_text(pid), id_text(tid), printable(process),
               key == Key() ? "[all threads]" : printable(thread)});
  }
  return rows.empty() ? "" : table.text() + rows_left_out(rows.size(), options.rows);
}

std::string call_tree_text(const Profile& profile, const ReportOptions& options) {
  // Beyond this, lines would be nothing but indentation.
  constexpr uint32_t kMostIndented = 100;
  const FrameTable frames(profile, options.granularity);
  const CallTree tree(profile, frames, {.event = options.event, .inverted = options.inverted});
  const int64_t whole = tree[CallTree::kRoot].total;
  TextTable table(
      {"Total%", "Total", "Self%", options.inverted ? "Function, then callers" : "Call tree"}, 3);
  size_t count = 0;
  tree.walk([&](NodeId id) {
    const CallTree::Node& node = tree[id];
    if (id == CallTree::kRoot) return true;
    if (percent(node.total, whole) < options.least_percent) return false;
    if (++count > options.rows) return true;
    const Frame& frame = frames[node.frame];
    std::string name(std::min(node.depth - 1, kMostIndented), ' ');
    if (node.depth - 1 > kMostIndented) name += fmt::format("({}) ", node.depth);
    table.add({share(node.total, whole),
               format_value(node.total, profile.events[options.event].unit),
               options.inverted || node.self == 0 ? "" : share(node.self, whole),
               fmt::format("{}{}  {}", name, frame.label(), source_of(frame))});
    return true;
  });
  return count == 0 ? "" : table.text() + rows_left_out(count, options.rows);
}

std::string change_table(std::span<const Change> changes, const FrameTable& frames, size_t rows) {
  TextTable table({"Before", "After", "Change", "Noise", "", "Function", "Object", "Line"}, 5);
  for (const Change& change : changes.first(std::min(rows, changes.size()))) {
    const Frame& frame = frames[change.frame];
    table.add({fmt::format("{:.2f}%", change.before), fmt::format("{:.2f}%", change.after),
               fmt::format("{:+.2f}", change.growth()), fmt::format("±{:.2f}", change.noise),
               change.is_beyond_noise() ? "*" : "", frame.label(), frame.object, source_of(frame)});
  }
  return table.text() + rows_left_out(changes.size(), rows);
}

}  // namespace unspool::formats
