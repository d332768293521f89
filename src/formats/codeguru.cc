#include <fmt/core.h>

#include <algorithm>

#include "base/clock.h"
#include "formats/json_formats.h"
#include "formats/json_writer.h"
#include "profile/call_tree.h"

namespace unspool::formats {
namespace {

using namespace profile;

std::string_view thread_state(const Event& event) {
  if (event.name == "off-cpu") return "WAITING";
  if (event.name == "contention") return "BLOCKED";
  return event.name == "wall" || event.name == "critical-path" ? "WALL_TIME" : "RUNNABLE";
}

// CodeGuru counts the machines of a fleet by this. AWS's own agent makes up one for each run.
std::string host_of(const Profile& profile) {
  for (const Thread& thread : profile.threads) {
    const auto host = std::ranges::find(thread.labels, "host.name", &Labels::value_type::first);
    if (host != thread.labels.end()) return host->second;
  }
  return fmt::format("{:016x}", profile.capture_id);
}

}  // namespace

void write_codeguru(const Profile& profile, EventId shown, const ByteSink& sink) {
  const FrameTable frames(profile);
  const CallTree tree(profile, frames, {.event = shown});
  const Event& event = profile.events[shown];
  const std::string_view state = thread_state(event);
  // Counts are samples, so a time is given as samples of one microsecond.
  const int64_t divisor = event.unit == Unit::nanoseconds ? kMicrosecond : 1;
  const uint64_t period_ns = event.unit == Unit::nanoseconds ? kMicrosecond : event.period_ns;
  const auto count = [&](int64_t value) { return (value + (divisor / 2)) / divisor; };
  const uint64_t start_ms = profile.start_epoch_ns / kMillisecond;
  const uint64_t duration_ms = std::max<uint64_t>(1, profile.duration_ns / kMillisecond);

  JsonWriter json(sink);
  json.open('{').member("start", start_ms).member("end", start_ms + duration_ms);
  json.key("agentMetadata").open('{').key("sampleWeights").open('{');
  json.member(state, period_ns == 0 ? 1 : double{kSecond} / static_cast<double>(period_ns)).close();
  json.member("durationInMs", duration_ms);
  json.member("numTimesSampled", count(tree[CallTree::kRoot].total));
  json.key("fleetInfo").open('{').member("id", host_of(profile)).member("type", "UNKNOWN").close();
  json.raw(R"("agentInfo":{"type":"unspool","version":")" UNSPOOL_VERSION R"("})");
  json.close();

  tree.walk(
      [&](NodeId id) {
        const CallTree::Node& node = tree[id];
        if (id == CallTree::kRoot) {
          json.key("callgraph").open('{');
        } else {
          const ShownFunction& frame = frames[node.frame];
          json.key(frame.with_file(frame.label())).open('{');
          if (!frame.file.empty()) json.member("file", frame.file);
        }
        if (node.self != 0) json.key("counts").open('{').member(state, count(node.self)).close();
        if (!tree.children(id).empty()) json.key("children").open('{');
        return true;
      },
      [&](NodeId id) {
        if (!tree.children(id).empty()) json.close();
        json.close();
      });
  json.close();
}

}  // namespace unspool::formats
