#include "ui/top/snapshot.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "formats/wording.h"
#include "profile/time_range.h"

namespace unspool::ui {
namespace {

using namespace profile;

// Weights are whole numbers, so those that decay count fractions of the event's unit.
int64_t weight_of_one(Mode mode) { return mode == Mode::decay ? 256 : 1; }

int64_t weigh(const Sample& whole, const Event& event, const Query& query, int64_t end_ns) {
  if (whole.event != query.event) return 0;
  // Memory that is live does not grow less so with age.
  const Mode mode = event.is_snapshot() ? Mode::accumulate : query.mode;
  TimeRange range{query.reset_at_ns.value_or(INT64_MIN)};
  if (mode == Mode::latest) range.from = std::max(range.from, end_ns - kLatestNs);
  const Sample sample = range.clip(whole);
  const int64_t weight = sample.value * weight_of_one(query.mode);
  if (mode != Mode::decay) return weight;
  const int64_t age = std::max<int64_t>(0, end_ns - sample.time_ns - (sample.duration_ns / 2));
  return std::llround(static_cast<double>(weight) *
                      std::exp2(-static_cast<double>(age) / kHalfLifeNs));
}

std::vector<TaskCost> rank_tasks(std::span<const Thread> threads,
                                 std::span<const int64_t> weights) {
  struct Process {
    TaskCost cost;
    std::map<uint32_t, TaskCost> threads;
  };
  std::map<std::pair<uint32_t, std::string_view>, Process> by_id;
  for (size_t id = 0; id < threads.size(); ++id) {
    if (weights[id] == 0) continue;
    const Thread& thread = threads[id];
    Process& process = by_id[{thread.pid, thread.process_name}];
    process.cost = {
        {thread.pid, std::nullopt, thread.process_name},
        thread.pid == 0 && thread.process_name.empty() ? "[all processes]" : process_name(thread),
        process.cost.weight + weights[id]};
    TaskCost& cost = process.threads[thread.tid];
    cost = {{thread.pid, thread.tid, thread.process_name},
            printable(thread.name),
            cost.weight + weights[id]};
  }
  std::vector<std::vector<TaskCost>> groups;
  for (const auto& [id, process] : by_id) {
    std::vector<TaskCost>& group = groups.emplace_back(1, process.cost);
    if (process.threads.size() == 1) continue;
    for (const auto& [tid, cost] : process.threads) group.push_back(cost);
    std::ranges::stable_sort(group, std::greater(), &TaskCost::weight);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& group) { return group.front().weight; });
  std::vector<TaskCost> tasks;
  for (const auto& group : groups) tasks.insert(tasks.end(), group.begin(), group.end());
  return tasks;
}

std::vector<NodeKey> key_nodes(const CallTree& tree, const FrameTable& frames) {
  std::vector<NodeKey> of_frames(frames.size());
  for (FrameId id = 0; id < frames.size(); ++id)
    of_frames[id] = absl::HashOf(frames[id].label(), frames[id].file);
  std::vector<NodeKey> keys(tree.size());
  for (NodeId id = 1; id < tree.size(); ++id) {
    keys[id] = absl::HashOf(keys[tree[id].parent], of_frames[tree[id].frame]);
  }
  return keys;
}

}  // namespace

bool Task::holds(const Thread& thread) const {
  return thread.pid == pid && thread.tid == tid.value_or(thread.tid) &&
         thread.process_name == process_name;
}

Snapshot::Snapshot(const Profile& profile, const SharedProfile::Status& now, const Query& asked)
    : query(asked),
      status(now),
      title(printable(profile.title)),
      events(profile.events),
      end_ns(profile.duration_ns),
      frames(profile, Granularity::source) {
  std::vector<int64_t> thread_weights(profile.threads.size());
  const std::vector<WeightedStack> stacks =
      weigh_stacks(profile, frames, [&](const Sample& sample) {
        const int64_t weight = weigh(sample, events[query.event], query, end_ns);
        thread_weights[sample.thread] += weight;
        return !query.task || query.task->holds(profile.threads[sample.thread]) ? weight : 0;
      });
  wholeness = Wholeness(profile, stacks);
  tree = CallTree(profile, frames, stacks, query.inverted);
  keys = key_nodes(tree, frames);
  costs = rank_frames(profile, frames, stacks);
  tasks = rank_tasks(profile.threads, thread_weights);
  if (!query.annotated) return;
  subject = code::FunctionIndex(profile).subject(*query.annotated);
  visits = visits_of(*subject, profile, stacks);
}

const ShownFunction& Snapshot::frame_of(NodeId node) const {
  return node == CallTree::kRoot ? root_ : frames[tree[node].frame];
}

NodeId Snapshot::find(NodeKey key) const {
  return static_cast<NodeId>((std::ranges::find(keys, key) - keys.begin()) % keys.size());
}

std::string Snapshot::share(int64_t weight) const { return formats::format_share(weight, total()); }

std::string Snapshot::quality() const {
  Wholeness in_units = wholeness;
  const int64_t one = weight_of_one(query.mode);
  for (int64_t* weight : {&in_units.total, &in_units.truncated})
    *weight = (*weight + one - 1) / one;
  return formats::describe_quality(in_units, events[query.event].unit);
}

std::string Snapshot::value(int64_t weight) const {
  const int64_t one = weight_of_one(query.mode);
  return formats::format_value((weight + (one / 2)) / one, events[query.event].unit);
}

}  // namespace unspool::ui
