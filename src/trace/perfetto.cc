#include <absl/container/flat_hash_map.h>

#include "base/text.h"
#include "formats/perfetto_trace.h"
#include "formats/perfetto_track_events.h"
#include "probes/plans/decoded_text.h"
#include "trace/hit.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

using protozero::pbf_writer;
using namespace formats::track_events;

void annotate(pbf_writer& slice, std::string_view name, const std::string& text) {
  pbf_writer annotation(slice, TrackEvent::kAnnotation);
  annotation.add_string(Annotation::kName, printable(name));
  annotation.add_string(Annotation::kText, text);
}

void describe(pbf_writer& slice, const Hit& event) {
  slice.add_string(TrackEvent::kName, printable(event.name));
  std::string text;
  for (const probes::Column& column : event.plan().columns) {
    probes::append_for_people(text, column, event.fetched());
    annotate(slice, column.key, std::exchange(text, {}));
  }
  append_stack(text, event);
  if (!text.empty()) annotate(slice, "stack", std::exchange(text, {}));
  append_branches(text, event);
  if (!text.empty()) annotate(slice, "lbr", text);
}

// A call is written when it ends, and so after those within it. Perfetto sorts by time.
class PerfettoWriter final : public Writer {
 public:
  void write(const Hit& event, std::string& out) override {
    const uint64_t track = track_of(event);
    const auto add = [&](uint64_t time_ns, int type) {
      trace_.packet(time_ns, [&](pbf_writer& packet) {
        pbf_writer slice(packet, Packet::kTrackEvent);
        slice.add_enum(TrackEvent::kType, type);
        slice.add_uint64(TrackEvent::kTrack, track);
        if (type != TrackEvent::kEnd) describe(slice, event);
      });
    };
    add(event.start_ns(), event.is_return() ? TrackEvent::kBegin : TrackEvent::kInstant);
    if (event.is_return()) add(event.end_ns(), TrackEvent::kEnd);
    out += bytes_;
    bytes_.clear();
  }

 private:
  // Describes it with `fill` if it is new.
  template <class Fill>
  uint64_t track(const Hit& event, uint64_t owner, const Fill& fill) {
    const auto [known, is_new] =
        tracks_.try_emplace({event.record.header.pid, owner}, tracks_.size() + 1);
    const uint64_t id = known->second;
    if (!is_new) return id;
    trace_.packet(event.start_ns(), [&](pbf_writer& packet) {
      pbf_writer descriptor(packet, Packet::kTrackDescriptor);
      descriptor.add_uint64(Track::kId, id);
      fill(descriptor);
    });
    return id;
  }

  uint64_t track_of(const Hit& event) {
    const abi::record_header& header = event.record.header;
    const uint64_t process = track(event, UINT64_MAX, [&](pbf_writer& descriptor) {
      pbf_writer fields(descriptor, Track::kProcess);
      fields.add_uint32(Track::kPid, header.pid);
      fields.add_string(Track::kProcessName, printable(event.comm()));
    });
    // The calls of goroutines that share a thread overlap without nesting.
    if (const uint64_t goroutine = event.record.call.goroutine) {
      return track(event, goroutine, [&](pbf_writer& descriptor) {
        descriptor.add_uint64(Track::kParent, process);
        descriptor.add_string(Track::kName, fmt::format("goroutine at {:#x}", goroutine));
      });
    }
    return track(event, header.tid, [&](pbf_writer& descriptor) {
      pbf_writer fields(descriptor, Track::kThread);
      fields.add_uint32(Track::kPid, header.pid);
      fields.add_uint32(Track::kTid, header.tid);
      fields.add_string(Track::kThreadName, printable(event.thread_name));
    });
  }

  std::string bytes_;
  formats::PerfettoTrace trace_{formats::append_to(bytes_)};
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, uint64_t> tracks_;
};

}  // namespace

std::unique_ptr<Writer> make_perfetto_writer() { return std::make_unique<PerfettoWriter>(); }

}  // namespace unspool::trace
