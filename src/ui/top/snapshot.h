#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "code/subject.h"
#include "profile/call_tree.h"
#include "profile/quality.h"
#include "profile/ranking.h"
#include "ui/shared_profile.h"

namespace unspool::ui {

// What becomes of a live view's older samples.
enum class Mode : uint8_t { accumulate, latest, decay };
constexpr std::array<std::string_view, 3> kModeNames{"accumulate", "latest", "decay"};

constexpr int64_t kLatestNs = 2 * kSecond;
constexpr int64_t kHalfLifeNs = 5 * kSecond;

// A process, or one of its threads.
struct Task {
  uint32_t pid = 0;
  std::optional<uint32_t> tid;
  std::string process_name;

  bool operator==(const Task&) const = default;
  bool holds(const profile::Thread& thread) const;
};

// Which samples to show, and how. Times are since the capture began.
struct Query {
  profile::EventId event = 0;
  Mode mode = Mode::accumulate;
  bool inverted = false;
  std::optional<Task> task;
  std::optional<int64_t> reset_at_ns;
  bool is_frozen = false;
  std::optional<code::FunctionKey> annotated;  // Set while its code is on view.

  bool operator==(const Query&) const = default;
};

struct TaskCost {
  Task task;
  std::string name;
  int64_t weight = 0;
};

// Names a node by the frames on the way to it, so that it is found again in the next snapshot.
using NodeKey = uint64_t;

// All that `top` draws, for one query at one moment. It holds nothing of the profile.
class Snapshot {
 public:
  Snapshot(const profile::Profile& profile, const SharedProfile::Status& now, const Query& asked);

  int64_t total() const { return tree[profile::CallTree::kRoot].total; }
  const profile::ShownFunction& frame_of(profile::NodeId node) const;
  // The root, if there is no such node.
  profile::NodeId find(NodeKey key) const;

  std::string share(int64_t weight) const;
  std::string value(int64_t weight) const;
  std::string quality() const;

  Query query;
  SharedProfile::Status status;
  std::string title;
  std::vector<profile::Event> events;
  int64_t end_ns;

  profile::FrameTable frames;
  profile::Wholeness wholeness;
  profile::CallTree tree;
  std::vector<NodeKey> keys;  // By node.
  std::vector<profile::Cost> costs;
  // Heaviest first, each process before its threads. Query::task does not narrow these.
  std::vector<TaskCost> tasks;
  // These two are of Query::annotated.
  std::optional<code::Subject> subject;
  std::vector<code::Visit> visits;

 private:
  profile::ShownFunction root_{.name = "all", .kind = profile::FrameKind::marker};
};

}  // namespace unspool::ui
