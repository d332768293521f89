#include "formats/perfetto_trace.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "formats/perfetto_waits.h"
#include "formats/string_table.h"
#include "formats/tracks.h"
#include "profile/frames.h"
#include "profile/ranking.h"

namespace unspool::formats {
namespace {

using namespace profile;
using protozero::pbf_writer;

// Field numbers, by message, from Perfetto's protos.
struct Packet {
  enum : uint8_t {
    kProcessTree = 2,
    kTime = 8,
    kSequence = 10,
    kInterned = 12,
    kFlags = 13,
    kDefaults = 59,
    kSample = 66
  };
};
struct ProcessTree {
  enum : uint8_t {
    kProcess = 1,
    kThread = 2,
    kId = 1,
    kThreadName = 2,
    kCommand = 3,
    kThreadGroup = 3
  };
};
struct Defaults {
  enum : uint8_t { kPerfSample = 12, kTimebase = 1, kPeriod = 1, kCounter = 4, kName = 10 };
};
struct Interned {
  enum : uint8_t {
    kNames = 5,
    kFrames = 6,
    kStacks = 7,
    kBuildIds = 16,
    kPathParts = 17,
    kSources = 18,
    kMappings = 19
  };
  enum : uint8_t { kId = 1, kText = 2, kStackFrame = 2, kMappingBuildId = 2, kMappingPathPart = 7 };
};
struct FrameEntry {
  enum : uint8_t { kName = 2, kMapping = 3, kAddress = 4, kSource = 5, kLine = 6 };
};
struct PerfSample {
  enum : uint8_t { kCpu = 1, kPid = 2, kTid = 3, kStack = 4, kMode = 5 };
};

// Interned ids start at one: each here is an index plus one.
void add_text(pbf_writer& interned, uint8_t table, size_t index, std::string_view text) {
  pbf_writer entry(interned, table);
  entry.add_uint64(Interned::kId, index + 1);
  entry.add_bytes(Interned::kText, text.data(), text.size());
}

void add_texts(pbf_writer& interned, uint8_t table, const StringTable& texts) {
  for (size_t i = 0; i < texts.strings().size(); ++i)
    add_text(interned, table, i, texts.strings()[i]);
}

// One for each object, then one for code without.
void add_mappings(pbf_writer& interned, const Profile& profile) {
  StringTable parts;
  for (size_t index = 0; index <= profile.objects.size(); ++index) {
    const Object object = index < profile.objects.size() ? profile.objects[index] : Object{};
    const bool is_hex = object.build_id.find_first_not_of("0123456789abcdef") == std::string::npos;
    add_text(interned, Interned::kBuildIds, index,
             is_hex ? absl::HexStringToBytes(object.build_id) : object.build_id);
    pbf_writer mapping(interned, Interned::kMappings);
    mapping.add_uint64(Interned::kId, index + 1);
    mapping.add_uint64(Interned::kMappingBuildId, index + 1);
    for (const auto part : absl::StrSplit(object.path, '/', absl::SkipEmpty())) {
      mapping.add_uint64(Interned::kMappingPathPart, parts.index({part.data(), part.size()}) + 1);
    }
  }
  add_texts(interned, Interned::kPathParts, parts);
}

// Returns the id of each location's outermost frame, which its others follow, and one past the
// last.
std::vector<uint64_t> add_frames(pbf_writer& interned, const Profile& profile) {
  StringTable names;
  StringTable sources;
  std::vector<uint64_t> first_ids;
  uint64_t id = 1;
  for (const Location& location : profile.locations) {
    first_ids.push_back(id);
    const auto add_frame = [&](std::string_view name, std::string_view source, uint32_t line) {
      pbf_writer frame(interned, Interned::kFrames);
      frame.add_uint64(Interned::kId, id++);
      frame.add_uint64(FrameEntry::kName, names.index(name) + 1);
      frame.add_uint64(FrameEntry::kMapping,
                       std::min<size_t>(location.object, profile.objects.size()) + 1);
      frame.add_uint64(FrameEntry::kAddress, location.address);
      if (!source.empty()) frame.add_uint64(FrameEntry::kSource, sources.index(source) + 1);
      if (line != 0) frame.add_uint32(FrameEntry::kLine, line);
    };
    if (location.lines.empty()) add_frame(address_name(profile, location), "", 0);
    for (size_t i = location.lines.size(); i-- > 0;) {
      const Function& function = profile.functions[location.lines[i].function];
      add_frame(function.name, function.file, location.lines[i].line);
    }
  }
  first_ids.push_back(id);
  add_texts(interned, Interned::kNames, names);
  add_texts(interned, Interned::kSources, sources);
  return first_ids;
}

void intern_stacks(PerfettoTrace& trace, uint64_t time_ns, const Profile& profile) {
  std::vector<uint64_t> first_ids;
  trace.packet(time_ns, [&](pbf_writer& packet) {
    pbf_writer interned(packet, Packet::kInterned);
    add_mappings(interned, profile);
    first_ids = add_frames(interned, profile);
  });
  for (StackId id = 0; id < profile.stacks.size(); ++id) {
    trace.packet(time_ns, [&](pbf_writer& packet) {
      pbf_writer interned(packet, Packet::kInterned);
      pbf_writer stack(interned, Interned::kStacks);
      stack.add_uint64(Interned::kId, id + 1);
      for (const LocationId at : std::views::reverse(profile.stacks[id])) {
        for (uint64_t frame = first_ids[at]; frame < first_ids[at + 1]; ++frame) {
          stack.add_uint64(Interned::kStackFrame, frame);
        }
      }
    });
  }
}

// How much of the event's value one packet stands for: a power of ten that keeps the file in
// bounds.
int64_t choose_period(const Profile& profile, EventId event) {
  const Unit unit = profile.events[event].unit;
  const bool is_count = unit == Unit::samples || unit == Unit::events;
  const auto most_packets =
      std::max<int64_t>(is_count ? 2'000'000 : 200'000, 2 * std::ssize(profile.samples));
  int64_t period = 1;
  for (const int64_t total = total_value(profile, event); total / period > most_packets;)
    period *= 10;
  return period;
}

void write_defaults(PerfettoTrace& trace, uint64_t time_ns, const Event& event, int64_t period) {
  constexpr int kCpuClock = 1;
  trace.packet(time_ns, [&](pbf_writer& packet) {
    pbf_writer defaults(packet, Packet::kDefaults);
    pbf_writer sample(defaults, Defaults::kPerfSample);
    pbf_writer timebase(sample, Defaults::kTimebase);
    timebase.add_int64(Defaults::kPeriod, period);
    timebase.add_enum(Defaults::kCounter, kCpuClock);
    timebase.add_string(Defaults::kName, printable(event.name));
  });
}

}  // namespace

void PerfettoTrace::start_packet(pbf_writer& fields, uint64_t time_ns) {
  constexpr uint32_t kStateCleared = 1;
  constexpr uint32_t kNeedsState = 2;
  fields.add_uint64(Packet::kTime, time_ns);
  fields.add_uint32(Packet::kSequence, 1);
  fields.add_uint32(Packet::kFlags, std::exchange(started_, true) ? kNeedsState : kStateCleared);
}

void PerfettoTrace::describe(uint64_t time_ns, std::span<const Thread> threads) {
  if (threads.empty()) return;
  packet(time_ns, [&](pbf_writer& fields) {
    pbf_writer tree(fields, Packet::kProcessTree);
    for (const Thread& thread : threads) {
      {
        pbf_writer process(tree, ProcessTree::kProcess);
        process.add_uint32(ProcessTree::kId, thread.pid);
        process.add_string(ProcessTree::kCommand, process_name(thread));
      }
      pbf_writer entry(tree, ProcessTree::kThread);
      entry.add_uint32(ProcessTree::kId, thread.tid);
      entry.add_string(ProcessTree::kThreadName, printable(thread.name));
      entry.add_uint32(ProcessTree::kThreadGroup, thread.pid);
    }
  });
}

void write_perfetto(const Profile& profile, EventId shown, const ByteSink& sink) {
  constexpr uint64_t kStart = 1;  // Zero is taken for no time at all.
  constexpr int kKernelMode = 1;
  constexpr int kUserMode = 2;
  const int64_t period = choose_period(profile, shown);
  const double step_ns = static_cast<double>(period) * nanoseconds_per_unit(profile.events[shown]);
  const bool lasts = profile.events[shown].unit == Unit::nanoseconds ||
                     profile.events[shown].unit == Unit::samples;
  // Thread 0 is the idle task, which Perfetto hides.
  std::vector<Thread> threads = profile.threads;
  for (Thread& thread : threads) {
    if (thread.tid == 0) thread.pid = thread.tid = std::max(1U, thread.pid);
  }
  PerfettoTrace trace(sink);
  write_defaults(trace, kStart, profile.events[shown], period);
  // A thread that was renamed, as by exec, goes by its heaviest name.
  const std::vector<Track> tracks = tracks_of(profile, shown);
  std::vector<Thread> lightest_first;
  for (size_t i = tracks.size(); i-- > 0;) lightest_first.push_back(threads[tracks[i].thread]);
  trace.describe(kStart, lightest_first);
  intern_stacks(trace, kStart, profile);
  write_waits(trace, kStart, profile, tracks);

  int64_t carried = period / 2;
  for (const Track& track : tracks) {
    for (const Sample& sample : track.samples) {
      const auto stack = profile.stacks[sample.stack];
      const bool in_kernel =
          !stack.empty() && profile.locations[stack[0]].kind == FrameKind::kernel;
      carried += sample.value;
      for (double offset = 0; carried >= period; carried -= period, offset += lasts ? step_ns : 1) {
        trace.packet(kStart + sample.time_ns + static_cast<uint64_t>(std::min(offset, 0x1p61)),
                     [&](pbf_writer& packet) {
                       pbf_writer fields(packet, Packet::kSample);
                       fields.add_uint32(PerfSample::kCpu, std::max<int16_t>(0, sample.cpu));
                       fields.add_uint32(PerfSample::kPid, threads[track.thread].pid);
                       fields.add_uint32(PerfSample::kTid, threads[track.thread].tid);
                       fields.add_uint64(PerfSample::kStack, sample.stack + 1);
                       fields.add_enum(PerfSample::kMode, in_kernel ? kKernelMode : kUserMode);
                     });
      }
    }
  }
}

}  // namespace unspool::formats
