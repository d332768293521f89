#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/folded_weights.h"
#include "formats/perf_events.h"
#include "formats/perf_script_lines.h"
#include "formats/read.h"
#include "formats/text_lines.h"
#include "profile/builder.h"
#include "profile/markers.h"

namespace unspool::formats {
namespace {

using namespace profile;
using perf_script::Frame;
using perf_script::Heading;
using perf_script::SourceLine;

// With --show-task-events and the like, the kernel's other records have headings too.
bool is_other_record(const Heading& heading) {
  return heading.event.starts_with("PERF_RECORD_") || heading.rest.starts_with("PERF_RECORD_");
}

FrameKind kind_of(const Frame& frame) {
  const std::string_view name = base_name(frame.object);
  if ((frame.address >> 63) != 0 || name.starts_with("[kernel")) return FrameKind::kernel;
  const bool is_generated = (name.starts_with("perf-") && name.ends_with(".map")) ||
                            name.starts_with("jitted-") || name.starts_with("[JIT]");
  return is_generated ? FrameKind::jit : FrameKind::native;
}

class PerfScriptReader {
 public:
  Profile read(TextLines lines, Log& log) {
    size_t strange_lines = 0;
    size_t first_strange = 0;
    try {
      while (lines.next()) {
        if (!take(lines.line()) && strange_lines++ == 0) first_strange = lines.number();
      }
      end_sample();
    } catch (const Error& error) {
      throw error.within(fmt::format("near line {}", lines.number()));
    }
    if (strange_lines > 0) {
      log.warn("left out {} lines that are not samples from perf script; the first is line {}",
               format_count(strange_lines), first_strange);
    }
    return finish();
  }

 private:
  // A frame's line, with what was made of it. Most lines come many times.
  struct KnownFrame {
    Location location;  // With one line.
    uint64_t address = 0;
    bool is_inlined = false;
  };

  // Returns whether the line is one that perf script prints.
  bool take(std::string_view line) {
    if (line.empty()) end_sample();
    if (line.empty() || line.starts_with('#')) return true;
    if (const std::optional<Heading> heading = Heading::parse(line, !sample_)) {
      end_sample();
      if (!is_other_record(*heading)) begin_sample(*heading);
      return true;
    }
    if (!sample_) return false;
    if (const KnownFrame* frame = find_frame(line)) {
      // The heading of a tracepoint may have looked like a frame.
      if (std::exchange(has_frame_of_heading_, false)) frames_.clear();
      if (frames_.size() <= kMostFramesInStack) frames_.push_back(*frame);
      return true;
    }
    const std::optional<SourceLine> source = SourceLine::parse(line);
    if (source && !frames_.empty()) add_source(*source, frames_.back());
    return source.has_value();
  }

  void begin_sample(const Heading& heading) {
    const std::string event(heading.event.empty() ? kAnonymousEvent : heading.event);
    const auto [id, is_new] = event_ids_.try_emplace(event, event_names_.size());
    if (is_new) event_names_.push_back(event);
    // Only a process's main thread has its name. Without the pid, each thread passes for a process.
    const uint32_t pid = heading.pid.value_or(heading.tid);
    const std::string name(heading.thread_name);
    if (pid == heading.tid) process_names_[pid] = name;
    const std::string& process = process_names_.try_emplace(pid, name).first->second;
    sample_ = {.time_ns = heading.time_ns.value_or(Sample::kNoTime),
               .value = heading.period,
               .thread = builder_.intern(Thread{pid, heading.tid, process, name}),
               .event = id->second,
               .cpu = std::max(Sample::kNoCpu, heading.cpu.value_or(Sample::kNoCpu))};
    const KnownFrame* frame = find_frame(heading.rest);
    has_frame_of_heading_ = frame != nullptr;
    if (frame != nullptr) frames_.push_back(*frame);
  }

  const KnownFrame* find_frame(std::string_view line) {
    const absl::string_view key(line.data(), line.size());
    if (const auto known = known_frames_.find(key); known != known_frames_.end())
      return &known->second;
    const std::optional<Frame> frame = Frame::parse(line);
    if (!frame) return nullptr;
    return &(known_frames_[key] = {location_of(*frame), frame->address, frame->is_inlined});
  }

  // An address is not kept: without a build ID it means nothing, and the kernel's gives away KASLR.
  Location location_of(const Frame& frame) {
    const auto named = [&](FrameKind kind, std::string name) {
      return Location{.kind = kind, .lines = {{builder_.intern(Function{std::move(name)})}}};
    };
    // This is how perf ends a stack that it could not unwind.
    if (frame.address == UINT64_MAX)
      return named(FrameKind::marker, truncation_marker("unknown code"));
    const FrameKind kind = kind_of(frame);
    std::string name(frame.function);
    if (name.empty() && kind == FrameKind::native && !frame.object.empty()) {
      name = fmt::format("{}+{:#x}", base_name(frame.object), frame.address);
    }
    Location location = named(kind, name.empty() ? "[unknown]" : name);
    if (kind != FrameKind::jit && !frame.object.empty()) {
      location.object = builder_.intern(Object{.path = std::string(frame.object), .named = true});
    }
    return location;
  }

  void add_source(const SourceLine& source, KnownFrame& frame) {
    frame.is_inlined |= source.is_inlined;
    Line& line = frame.location.lines.front();
    Function function = builder_.profile().functions[line.function];
    function.file = source.file;
    line = {builder_.intern(function), source.line};
  }

  // A frame that perf calls inlined is so only if its caller has the same address. perf says the
  // same of a function whose names in the symbol table and in the debug info differ.
  void end_sample() {
    if (!sample_) return;
    if (builder_.profile().samples.size() == kMostSamples) {
      throw Error(ErrorKind::bad_input, "over the limit of {} samples", format_count(kMostSamples));
    }
    stack_.clear();
    std::vector<Line> inlined;
    for (size_t index = 0; index < frames_.size(); ++index) {
      KnownFrame& frame = frames_[index];
      std::vector<Line>& lines = frame.location.lines;
      if (frame.is_inlined && index + 1 < frames_.size() &&
          frames_[index + 1].address == frame.address) {
        inlined.push_back(lines.front());
        continue;
      }
      lines.insert(lines.begin(), inlined.begin(), inlined.end());
      inlined.clear();
      stack_.push_back(builder_.intern(frame.location));
    }
    sample_->stack = budget_.intern(builder_.profile(), stack_);
    builder_.add(*sample_);
    sample_.reset();
    frames_.clear();
  }

  Profile finish() {
    Profile profile = std::move(builder_.profile());
    if (event_names_.empty()) event_names_.emplace_back(kAnonymousEvent);
    adopt_perf_events(profile, event_names_);
    int64_t start = INT64_MAX;
    for (const Sample& sample : profile.samples) {
      if (sample.time_ns != Sample::kNoTime) start = std::min(start, sample.time_ns);
    }
    for (Sample& sample : profile.samples) {
      if (sample.time_ns != Sample::kNoTime) sample.time_ns -= start;
      profile.duration_ns = std::max(profile.duration_ns, sample.time_ns);
    }
    return profile;
  }

  Builder builder_;
  StackBudget budget_;
  absl::flat_hash_map<std::string, KnownFrame> known_frames_;
  absl::flat_hash_map<std::string, EventId> event_ids_;
  std::vector<std::string> event_names_;
  absl::flat_hash_map<uint32_t, std::string> process_names_;

  // These describe the sample that is being read.
  std::optional<Sample> sample_;
  std::vector<KnownFrame> frames_;
  bool has_frame_of_heading_ = false;
  std::vector<LocationId> stack_;
};

}  // namespace

// A folded line can pass for a heading with neither a time nor an event, but no frame follows it.
bool is_perf_script(std::string_view start) {
  constexpr size_t kLinesThatDecide = 20;
  TextLines lines(start.substr(0, start.find('\0')));
  const bool has_indented_lines = start.find("\n\t") != start.npos;
  bool follows_heading = false;
  for (size_t count = 0; count < kLinesThatDecide && lines.next();) {
    const std::string_view line = lines.line();
    if (line.empty() || line.starts_with('#')) continue;
    ++count;
    std::string_view frames = line;
    if (follows_heading && has_indented_lines && Frame::parse(line) && !take_weight(frames))
      return true;
    const std::optional<Heading> heading = Heading::parse(line, true);
    if (heading && heading->time_ns && !heading->event.empty() &&
        heading->thread_name.find(';') == line.npos) {
      return true;
    }
    follows_heading = heading.has_value();
  }
  return false;
}

Profile parse_perf_script(Source text, Log& log) {
  return PerfScriptReader().read(TextLines(std::move(text)), log);
}

}  // namespace unspool::formats
