#include "formats/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/context_summary.h"
#include "formats/frame_columns.h"
#include "formats/heap_summary.h"
#include "formats/text_table.h"
#include "formats/wording.h"
#include "profile/call_tree.h"
#include "profile/calls.h"

namespace unspool::formats {
namespace {

using namespace profile;

// By ThreadState.
constexpr std::array<std::string_view, kThreadStates> kStateKeys{"running", "waiting_for_cpu",
                                                                 "sleeping", "waiting_for_io"};

// Writes the rows of one event's table as JSON Lines.
class JsonRows {
 public:
  JsonRows(const Profile& profile, EventId event)
      : event_(profile.events[event]), whole_(total_value(profile, event)) {}

  // `write(json)` adds the members that say what the row is of, and its costs.
  template <class Write>
  void add(const Write& write) {
    JsonWriter json(sink_);
    json.open('{');
    write(json);
    json.member("event", event_.name).member("unit", kUnitNames[static_cast<size_t>(event_.unit)]);
    json.close();
  }

  void write_cost(JsonWriter& json, const std::string& key, int64_t value) const {
    json.member(key, value).member(key + "_percent", percent(value, whole_));
  }

  void write_cost(JsonWriter& json, const std::string& key, const ByState& cost,
                  bool has_waits) const {
    write_cost(json, key, sum_of(cost));
    if (!has_waits) return;
    json.key(key + "_by_state").open('{');
    for (size_t state = 0; state < kThreadStates; ++state) {
      json.member(kStateKeys[state], cost[state]);
    }
    json.close();
  }

  const std::string& text() const { return text_; }

 private:
  const Event& event_;
  int64_t whole_;
  std::string text_;
  ByteSink sink_ = append_to(text_);
};

template <class Row>
std::span<const Row> first_rows(const std::vector<Row>& rows, size_t most) {
  return std::span(rows).first(std::min(most, rows.size()));
}

struct ThreadCost {
  Thread thread;
  ByState cost{};
};

std::vector<ThreadCost> rank_threads(const Profile& profile, EventId event) {
  std::vector<ByState> costs(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    if (sample.event != event) continue;
    costs[sample.thread][static_cast<size_t>(state_of(profile, sample.stack))] += sample.value;
  }
  // Entries that differ only in their labels are one thread.
  std::map<std::tuple<uint32_t, uint32_t, std::string, std::string>, ThreadCost> sums;
  for (ThreadId id = 0; id < costs.size(); ++id) {
    if (sum_of(costs[id]) == 0) continue;
    const Thread& thread = profile.threads[id];
    ThreadCost& sum = sums[{thread.pid, thread.tid, thread.process_name, thread.name}];
    sum.thread = thread;
    std::ranges::transform(sum.cost, costs[id], sum.cost.begin(), std::plus());
  }
  std::vector<ThreadCost> rows;
  rows.reserve(sums.size());
  for (auto& [key, sum] : sums) rows.push_back(std::move(sum));
  std::ranges::stable_sort(rows, std::greater(),
                           [](const ThreadCost& row) { return sum_of(row.cost); });
  return rows;
}

std::string indented(const std::string& name, uint32_t depth) {
  // Beyond this, lines would be nothing but indentation.
  constexpr uint32_t kMostIndented = 100;
  const std::string spaces(std::min(depth - 1, kMostIndented), ' ');
  return depth - 1 > kMostIndented ? fmt::format("{}({}) {}", spaces, depth, name) : spaces + name;
}

}  // namespace

std::string report_heading(const Profile& profile, EventId event) {
  std::string text = profile.title.empty() ? "" : printable(profile.title) + "\n";
  text += describe_event(profile, event) + describe_quality(profile, event, "; ");
  std::string others;
  for (EventId other = 0; other < profile.events.size(); ++other) {
    const std::string name = printable(profile.events[other].name);
    if (other != event)
      others += is_of_other_calls(profile.events[other]) ? " '" + name + "'" : " " + name;
  }
  if (const std::string heap = describe_heap(profile); is_about_memory(profile.events[event])) {
    text += heap.empty() ? "" : "\n" + heap.substr(0, heap.size() - 1);
  }
  if (!others.empty()) text += "\nOther events, for --show:" + others;
  return text + '\n' + describe_contexts(profile) + '\n';
}

std::string frame_table(const Profile& profile, const ReportOptions& options) {
  const FrameTable frames(profile, options.granularity);
  std::vector<Cost> costs = rank_frames(profile, frames, options.event);
  const bool splits = has_waits(costs);
  const int64_t whole = total_value(profile, options.event);
  std::erase_if(
      costs, [&](const Cost& cost) { return percent(cost.total, whole) < options.least_percent; });
  const bool by_total = options.order == Measure::total;
  if (by_total) sort_by_total(costs);
  if (options.as_json) {
    JsonRows rows(profile, options.event);
    for (const Cost& cost : first_rows(costs, options.rows)) {
      rows.add([&](JsonWriter& json) {
        write_frame(json, frames[cost.frame]);
        rows.write_cost(json, "self", cost.self_by_state, splits);
        rows.write_cost(json, "total", cost.total_by_state, splits);
      });
    }
    return rows.text();
  }

  const Unit unit = profile.events[options.event].unit;
  const bool by_object = options.granularity == Granularity::object;
  TextTable table(
      joined({"Self%", "Self", "Total%", "Total"}, state_headings()),
      {by_object ? "Object" : "Function", "Object", source_heading(options.granularity)});
  for (const Cost& cost : first_rows(costs, options.rows)) {
    const ShownFunction& frame = frames[cost.frame];
    table.add(joined({format_share(cost.self, whole), format_value(cost.self, unit),
                      format_share(cost.total, whole), format_value(cost.total, unit)},
                     state_cells(by_total ? cost.total_by_state : cost.self_by_state, splits)),
              {by_object ? frame.name : frame.label(), frame.object, source_of(frame)});
  }
  return costs.empty() ? "" : table.text(options.width) + rows_left_out(costs.size(), options.rows);
}

std::string thread_table(const Profile& profile, const ReportOptions& options) {
  std::vector<ThreadCost> threads = rank_threads(profile, options.event);
  const bool splits = std::ranges::any_of(
      threads, [](const ThreadCost& row) { return sum_of(row.cost) != row.cost.front(); });
  const int64_t whole = total_value(profile, options.event);
  std::erase_if(threads, [&](const ThreadCost& row) {
    return percent(sum_of(row.cost), whole) < options.least_percent;
  });
  if (options.as_json) {
    JsonRows rows(profile, options.event);
    for (const ThreadCost& row : first_rows(threads, options.rows)) {
      rows.add([&](JsonWriter& json) {
        json.member("pid", row.thread.pid).member("tid", row.thread.tid);
        json.member("process", row.thread.process_name).member("thread", row.thread.name);
        rows.write_cost(json, "total", row.cost, splits);
      });
    }
    return rows.text();
  }

  const auto id_text = [](uint32_t id) { return id == 0 ? "" : std::to_string(id); };
  TextTable table(joined(joined({"Total%", "Total"}, state_headings()), {"PID", "TID"}),
                  {"Process", "Thread"});
  for (const auto& [thread, cost] : first_rows(threads, options.rows)) {
    const Cells amounts{format_share(sum_of(cost), whole),
                        format_value(sum_of(cost), profile.events[options.event].unit)};
    const bool is_unknown = thread.pid == 0 && thread.process_name.empty() && thread.name.empty();
    table.add(
        joined(joined(amounts, state_cells(cost, splits)),
               {id_text(thread.pid), id_text(thread.tid)}),
        {printable(thread.process_name), is_unknown ? "[all threads]" : printable(thread.name)});
  }
  return threads.empty() ? ""
                         : table.text(options.width) + rows_left_out(threads.size(), options.rows);
}

std::string call_tree_text(const Profile& profile, const ReportOptions& options) {
  const FrameTable frames(profile, options.granularity);
  const CallTree tree(profile, frames, {.event = options.event, .inverted = options.inverted});
  const int64_t whole = tree[CallTree::kRoot].total;
  std::vector<NodeId> nodes;
  tree.walk([&](NodeId id) {
    if (id == CallTree::kRoot) return true;
    if (percent(tree[id].total, whole) < options.least_percent) return false;
    nodes.push_back(id);
    return tree[id].depth < options.depth;
  });
  if (options.as_json) {
    JsonRows rows(profile, options.event);
    for (const NodeId id : first_rows(nodes, options.rows)) {
      rows.add([&](JsonWriter& json) {
        write_frame(json.member("depth", tree[id].depth), frames[tree[id].frame]);
        if (!options.inverted) rows.write_cost(json, "self", tree[id].self);
        rows.write_cost(json, "total", tree[id].total);
      });
    }
    return rows.text();
  }

  TextTable table({"Total%", "Total", "Self%"},
                  {options.inverted ? "Function, then callers" : "Call tree",
                   source_heading(options.granularity)});
  for (const NodeId id : first_rows(nodes, options.rows)) {
    const CallTree::Node& node = tree[id];
    const ShownFunction& frame = frames[node.frame];
    table.add({format_share(node.total, whole),
               format_value(node.total, profile.events[options.event].unit),
               options.inverted || node.self == 0 ? "" : format_share(node.self, whole)},
              {indented(frame.label(), node.depth), source_of(frame)});
  }
  return nodes.empty() ? "" : table.text(options.width) + rows_left_out(nodes.size(), options.rows);
}

}  // namespace unspool::formats
