#include "stacks/recorder.h"

#include <elf.h>

#include <algorithm>
#include <ranges>

#include "base/clock.h"
#include "base/text.h"
#include "profile/builder.h"
#include "profile/heap.h"
#include "profile/label_keys.h"
#include "profile/markers.h"
#include "stacks/observing.h"

namespace unspool::stacks {
namespace {

profile::Object describe(const process::MappedFile& file) {
  profile::Object object{.path = file.path};
  if (!file.elf) return object;
  object.build_id = file.elf->build_id();
  for (const elf::Segment& segment : file.elf->segments()) {
    if (segment.type != PT_LOAD || !(segment.flags & PF_X)) continue;
    if (object.limit == 0) {
      object.start = segment.address.value;
      object.file_offset = segment.offset.value;
    }
    object.limit = segment.address.value + segment.memory_size;
  }
  return object;
}

}  // namespace

Recorder::Recorder(std::vector<profile::Event> events, const Options& options, Log& log)
    : events_(std::move(events)),
      options_(options),
      log_(log),
      calls_(
          {std::bind_front(&Recorder::record, this), std::bind_front(&Recorder::add_lost, this)}) {}

void Recorder::start(std::string title, std::string backend) {
  title_ = std::move(title);
  backend_ = std::move(backend);
  started_ = monotonic_ns();
  first_epoch_ns_ = epoch_ns();
}

bool Recorder::wants(const Stack& stack) const {
  const std::string& glob = options_.target.comm;
  return glob.empty() || matches_glob(glob, stack.process_name) ||
         matches_glob(glob, stack.thread_name);
}

void Recorder::add(const Stack& stack, const Occurrence& occurrence, profile::EventId event,
                   int64_t value, std::string_view marker) {
  if (!wants(stack)) return;
  const Entry entry{occurrence, event, value, marker};
  calls_.is_on() ? calls_.add(stack, entry) : record(stack, entry);
}

void Recorder::add_uncounted(const Stack& stack, const Occurrence& occurrence,
                             profile::EventId event, int64_t value, std::string_view marker) {
  Occurrence uncounted = occurrence;
  uncounted.count = 0;
  add(stack, uncounted, event, value, marker);
}

void Recorder::count(const Stack& stack, const Occurrence& occurrence) {
  if (occurrence.count == 0) return;
  profile::Quality& quality = tables_.recording.profile.quality;
  quality.taken += occurrence.count;
  if (const unwind::Truncation* truncation = unwind::truncation_of(stack.ending)) {
    quality.truncated[std::string(truncation->reason)] += occurrence.count;
  } else {
    (stack.ending == unwind::Ending::complete ? quality.complete : quality.no_user_stack) +=
        occurrence.count;
  }
  quality.missed += occurrence.missed;
  quality.finished_in_kernel +=
      stack.finished_in_kernel ? occurrence.count : occurrence.finished_in_kernel;
}

void Recorder::record(const Stack& stack, const Entry& entry) {
  const auto& [occurrence, event, value, marker] = entry;
  if (loses_new_samples_) return add_lost(occurrence.count);
  count(stack, occurrence);
  if (options_.observers.on_sample) {
    stream_sample(options_.observers, stack, occurrence, events_[event], value,
                  thread_name(stack, occurrence.tid, occurrence.time));
  }
  if (!options_.keeps_samples) return;
  profile::Profile& profile = tables_.recording.profile;
  // Each tick of the clock is an entry of its own, even a tick that was missed. Delivery counts
  // entries, and some servers take a CPU sample only as a time with no weight.
  const bool is_ticks = events_[event].period_ns != 0;
  const uint64_t start = std::max(occurrence.time, started_);
  const uint64_t end = std::max(occurrence.time + occurrence.duration, started_);
  const profile::Sample sample{
      .time_ns = static_cast<int64_t>(start - started_),
      .value = is_ticks ? 1 : value,
      .stack = stack_of(stack, marker, occurrence),
      .thread = thread_of(stack, occurrence.tid, occurrence.time),
      .event = event,
      .cpu = occurrence.cpu,
      .duration_ns = static_cast<int64_t>(end - start),
      .context = context_of(occurrence),
      .cause = cause_of(occurrence),
  };
  // The kernel keeps a sum for each call or request, though here they may have one context.
  const bool was_kept_apart =
      occurrence.context && (occurrence.context->call || tables_.contexts.is_full());
  const bool is_one_tick = sample.cpu != profile::Sample::kNoCpu ||
                           (events_[event].unit == profile::Unit::nanoseconds && end == start);
  if (was_kept_apart && !is_ticks && !is_one_tick) return add_to_sum(sample);
  std::fill_n(std::back_inserter(profile.samples), is_ticks ? value : 1, sample);
}

void Recorder::add_to_sum(const profile::Sample& sample) {
  constexpr auto kPeriod = static_cast<int64_t>(100 * kMillisecond);
  std::vector<profile::Sample>& samples = tables_.recording.profile.samples;
  if (sample.time_ns > tables_.sums_since + kPeriod) {
    tables_.sums.clear();
    tables_.sums_since = sample.time_ns;
  }
  // A long wait keeps its own place in time.
  if (sample.duration_ns >= kPeriod / 10) return samples.push_back(sample);
  const auto [index, is_new] = tables_.sums.try_emplace(
      {sample.stack, sample.thread, sample.event, sample.context, sample.cause}, samples.size());
  if (is_new) return samples.push_back(sample);
  profile::Sample& sum = samples[index->second];
  const int64_t end = std::max(sum.time_ns + sum.duration_ns, sample.time_ns + sample.duration_ns);
  sum.time_ns = std::min(sum.time_ns, sample.time_ns);
  if (sum.duration_ns != 0) sum.duration_ns = end - sum.time_ns;
  sum.value += sample.value;
}

void Recorder::add_lost(uint64_t samples) {
  tables_.recording.profile.quality.taken += samples;
  tables_.recording.profile.quality.lost += samples;
}

void Recorder::add_heap_source(std::string_view source) {
  if (!heap().sources.contains(source)) heap().sources.emplace(source);
}

void Recorder::add_heap_reading(uint64_t time, uint64_t live_bytes, int64_t resident_growth) {
  profile::add_reading(heap(), {static_cast<int64_t>(std::max(time, started_) - started_),
                                static_cast<int64_t>(live_bytes), resident_growth});
}

uint64_t Recorder::bytes() const {
  constexpr uint64_t kPerStack = 24;
  constexpr uint64_t kPerLocation = 256;  // With its lines and its part of a function's names.
  constexpr uint64_t kPerThread = 1024;   // With its labels.
  constexpr uint64_t kPerObject = 8192;   // With the headers of its open file.
  const profile::Profile& profile = tables_.recording.profile;
  return (profile.samples.size() * sizeof(profile::Sample)) +
         (tables_.stack_frames * sizeof(profile::LocationId)) + tables_.contexts.bytes() +
         (profile.stacks.size() * kPerStack) + (profile.locations.size() * kPerLocation) +
         (profile.threads.size() * kPerThread) + (profile.objects.size() * kPerObject);
}

void Recorder::append_frames(const Stack& stack) {
  for (const Frame& frame : stack.frames) scratch_.push_back(location_of(frame));
  if (const unwind::Truncation* truncation = unwind::truncation_of(stack.ending)) {
    scratch_.push_back(marker_named(profile::truncation_marker(truncation->reason)));
  }
}

// A thread of another process is named with that process, as in "server/worker".
std::string Recorder::name_of_cause(const Stack& waiter, const Occurrence& occurrence) {
  const Stack& cause = *occurrence.cause;
  const std::string name(thread_name(cause, occurrence.cause_tid, occurrence.time));
  const bool needs_process = cause.pid != waiter.pid && cause.process_name != name;
  return needs_process ? cause.process_name + '/' + name : name;
}

profile::StackId Recorder::stack_of(const Stack& stack, std::string_view marker,
                                    const Occurrence& occurrence) {
  scratch_.clear();
  if (occurrence.cause) {
    append_frames(*occurrence.cause);
    const bool is_for_cpu = marker == marker_of(profile::ThreadState::waiting_for_cpu);
    const std::string_view prefix = is_for_cpu ? profile::kRivalPrefix : profile::kWakerPrefix;
    scratch_.push_back(marker_named(std::string(prefix) + name_of_cause(stack, occurrence) + ']'));
  }
  if (!marker.empty()) scratch_.push_back(marker_named(marker));
  append_frames(stack);
  profile::StackTable& table = tables_.recording.profile.stacks;
  const size_t known = table.size();
  const profile::StackId id = table.intern(scratch_);
  if (id == known) tables_.stack_frames += scratch_.size();
  return id;
}

profile::ContextId Recorder::context_of(const Occurrence& occurrence) {
  if (!occurrence.context) return profile::kNoContext;
  const auto& [labels, call] = *occurrence.context;
  if (!call || call->number == 0) return tables_.contexts.intern(labels);
  profile::Labels numbered = labels;
  numbered.emplace_back(profile::key::kCall, std::to_string(call->number));
  return tables_.contexts.intern(profile::as_context(numbered));
}

profile::ThreadId Recorder::cause_of(const Occurrence& occurrence) {
  if (!occurrence.cause) return profile::kNoCause;
  return thread_of(*occurrence.cause, occurrence.cause_tid, occurrence.time);
}

profile::ObjectId Recorder::object_of(const Frame& frame) {
  if (frame.file == nullptr && frame.kind != profile::FrameKind::kernel) return profile::kNoObject;
  Recording& recording = tables_.recording;
  const auto [entry, is_new] = tables_.objects.try_emplace(frame.file, recording.files.size());
  if (!is_new) return entry->second;
  if (frame.file == nullptr) {
    recording.profile.objects.push_back({.path = std::string(profile::kKernelPath)});
    recording.files.emplace_back();
  } else {
    recording.profile.objects.push_back(describe(*frame.file));
    const elf::FilePtr copy = copies_.copy_if_at_risk(*frame.file);
    if (copy) recording.copies.push_back(copy);
    recording.files.push_back(copy ? copy : frame.file->elf);
    tables_.files.push_back(frame.file->shared_from_this());
  }
  return entry->second;
}

profile::LocationId Recorder::location_of(const Frame& frame) {
  std::vector<profile::Location>& locations = tables_.recording.profile.locations;
  const auto [entry, is_new] = tables_.locations.try_emplace(frame, locations.size());
  if (is_new) locations.push_back({frame.kind, object_of(frame), frame.address});
  if (is_new && frame.code != nullptr) {
    tables_.recording.codes.emplace_back(entry->second, frame.code->shared_from_this());
  }
  return entry->second;
}

profile::LocationId Recorder::marker_named(std::string_view name) {
  profile::Profile& profile = tables_.recording.profile;
  const auto [entry, is_new] =
      tables_.markers.try_emplace(std::string(name), profile.locations.size());
  if (is_new) {
    const auto function = static_cast<profile::FunctionId>(profile.functions.size());
    profile.functions.push_back({.name = std::string(name)});
    profile.locations.push_back({.kind = profile::FrameKind::marker, .lines = {{function}}});
  }
  return entry->second;
}

// Threads share a stack if the kernel has one name for them, so the stack can't hold this name.
std::string_view Recorder::thread_name(const Stack& stack, uint32_t tid, uint64_t time) {
  if (runtimes_ == nullptr || tid == 0) return stack.thread_name;
  return runtimes_->thread_name(stack.pid, tid, stack.thread_name, time);
}

profile::ThreadId Recorder::thread_of(const Stack& stack, uint32_t tid, uint64_t time) {
  const std::string_view name = thread_name(stack, tid, time);
  if (published_ != nullptr) published_->note_sample(stack.pid, time);
  std::vector<profile::Thread>& threads = tables_.recording.profile.threads;
  std::vector<profile::ThreadId>& known = tables_.threads[tid];
  for (const profile::ThreadId id : known | std::views::reverse) {
    const profile::Thread& thread = threads[id];
    if (thread.pid == stack.pid && thread.name == name &&
        thread.process_name == stack.process_name &&
        (!stack.labels || thread.labels == *stack.labels)) {
      return id;
    }
  }
  threads.push_back({stack.pid, tid, stack.process_name, std::string(name)});
  if (stack.labels) threads.back().labels = *stack.labels;
  if (published_ != nullptr) tables_.published.push_back(published_->follow(stack.pid, time));
  return known.emplace_back(threads.size() - 1);
}

void Recorder::finish_labels(uint64_t now) {
  profile::Profile& profile = tables_.recording.profile;
  for (profile::ThreadId id = 0; id < tables_.published.size(); ++id) {
    profile::Thread& thread = profile.threads[id];
    published_->refresh(thread.pid, now);
    for (const auto& [key, value] : tables_.published[id]->published().labels) {
      // A process's own word does not override what is known of it, such as its container.
      if (profile::label_in(thread.labels, key).empty()) thread.labels.emplace_back(key, value);
    }
  }
  if (tables_.contexts.is_full()) {
    log_.warn(
        "the labels outgrew {}, so later samples lack those with the most values, such as trace "
        "ids; "
        "record for less time, or use --during or --keep",
        format_size(ContextTable::kBudget));
  }
  profile.contexts = std::move(tables_.contexts).take();
}

Recording Recorder::take(uint64_t now, bool has_command_exited) {
  for (const process::MappedFilePtr& file : tables_.files) {
    elf::FilePtr& kept = tables_.recording.files[tables_.objects.at(file.get())];
    if (kept != file->elf || !was_overwritten(*file)) continue;
    log_.warn("{} was overwritten after it ran, so its frames have no names", file->path);
    kept = nullptr;
  }
  tables_.recording.bytes = bytes();
  finish_labels(now);
  Recording recording = std::exchange(tables_, Tables()).recording;
  profile::Profile& profile = recording.profile;
  profile.calls = calls_.take_counts();
  recording.counter_events = counter_events_;
  profile.title = title_;
  profile.events = events_;
  profile.quality.backend = backend_;
  profile.start_epoch_ns = static_cast<int64_t>(
      is_from_start_ ? first_epoch_ns_ : epoch_ns() - (monotonic_ns() - started_));
  profile.duration_ns = static_cast<int64_t>(std::max(now, started_) - started_);
  profile.extent =
      has_command_exited && is_from_start_ ? profile::Extent::whole_run : profile::Extent::window;
  profile.capture_id = first_epoch_ns_;
  if (!options_.keeps_one_clock) {
    started_ = std::max(now, started_);
    is_from_start_ = false;
  }
  return recording;
}

}  // namespace unspool::stacks
