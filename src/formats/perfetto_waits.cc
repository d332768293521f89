#include "formats/perfetto_waits.h"

#include <absl/container/flat_hash_map.h>

#include "base/text.h"
#include "formats/perfetto_track_events.h"
#include "profile/frames.h"
#include "profile/markers.h"

namespace unspool::formats {
namespace {

using namespace profile;
using protozero::pbf_writer;
using track_events::Packet;
using track_events::TrackEvent;

class WaitWriter {
 public:
  WaitWriter(PerfettoTrace& trace, uint64_t start_ns, const Profile& profile)
      : trace_(trace), start_ns_(start_ns), profile_(profile) {}

  // Short waits come summed, and tasks' waits overlap, so neither can be a slice.
  void add_slices(const Track& track) {
    if (profile_.threads[track.thread].tid == 0) return;
    int64_t free_from = 0;
    for (const Sample& sample : track.samples) {
      const std::string_view marker = marker_of(state_of(profile_, sample.stack));
      if (marker.empty() || sample.value != sample.duration_ns || sample.time_ns < free_from) {
        continue;
      }
      free_from = sample.time_ns + sample.duration_ns;
      add(sample.thread, sample.time_ns, TrackEvent::kBegin, marker.substr(1, marker.size() - 2));
      add(sample.thread, free_from, TrackEvent::kEnd);
    }
  }

  // Of a sum of waits, only the last one's end is known.
  void add_flows(const Track& track) {
    for (const Sample& sample : track.samples) {
      if (sample.cause == kNoCause ||
          state_of(profile_, sample.stack) == ThreadState::waiting_for_cpu) {
        continue;
      }
      const int64_t end = sample.time_ns + sample.duration_ns;
      ++flows_;
      add(sample.cause, end, TrackEvent::kInstant, "wakes", TrackEvent::kFlows);
      add(sample.thread, end, TrackEvent::kInstant, "woken", TrackEvent::kEndingFlows);
    }
  }

 private:
  // An interrupt is no thread, and has a track of its own.
  uint64_t track_of(ThreadId id) {
    using Fields = track_events::Track;
    const Thread& thread = profile_.threads[id];
    const auto [entry, is_new] =
        tracks_.try_emplace({thread.tid, thread.tid == 0 ? thread.name : ""}, tracks_.size() + 1);
    const uint64_t track = entry->second;
    if (!is_new) return track;
    trace_.packet(start_ns_, [&](pbf_writer& packet) {
      pbf_writer descriptor(packet, Packet::kTrackDescriptor);
      descriptor.add_uint64(Fields::kId, track);
      if (thread.tid == 0) return descriptor.add_string(Fields::kName, printable(thread.name));
      pbf_writer fields(descriptor, Fields::kThread);
      fields.add_uint32(Fields::kPid, thread.pid);
      fields.add_uint32(Fields::kTid, thread.tid);
    });
    return track;
  }

  void add(ThreadId thread, int64_t time_ns, int type, std::string_view name = {},
           uint8_t flow_field = 0) {
    const uint64_t track = track_of(thread);
    trace_.packet(start_ns_ + time_ns, [&](pbf_writer& packet) {
      pbf_writer event(packet, Packet::kTrackEvent);
      event.add_enum(TrackEvent::kType, type);
      event.add_uint64(TrackEvent::kTrack, track);
      if (!name.empty()) event.add_string(TrackEvent::kName, name.data(), name.size());
      if (flow_field != 0) event.add_fixed64(flow_field, flows_);
    });
  }

  PerfettoTrace& trace_;
  uint64_t start_ns_;
  const Profile& profile_;
  absl::flat_hash_map<std::pair<uint32_t, std::string>, uint64_t> tracks_;
  uint64_t flows_ = 0;
};

}  // namespace

void write_waits(PerfettoTrace& trace, uint64_t start_ns, const Profile& profile,
                 std::span<const Track> tracks) {
  WaitWriter writer(trace, start_ns, profile);
  for (const Track& track : tracks) writer.add_slices(track);
  for (const Track& track : tracks) writer.add_flows(track);
}

}  // namespace unspool::formats
