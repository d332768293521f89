#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "runtimes/instances.h"
#include "stacks/call_filter.h"
#include "stacks/context_table.h"
#include "stacks/options.h"
#include "stacks/overwritten_files.h"
#include "stacks/published_labels.h"
#include "stacks/recording.h"
#include "stacks/stack.h"

namespace unspool::stacks {

// Interns stacks into the Profile that is being recorded, and keeps its counts. Only the thread
// that handles records calls it.
class Recorder {
 public:
  // Stacks of processes and threads whose names don't match the target's glob are passed over.
  Recorder(std::vector<profile::Event> events, const Options& options, Log& log);

  // From now on, threads have the names that their runtimes give them.
  void name_threads_by(runtimes::Instances& runtimes) { runtimes_ = &runtimes; }
  // Likewise, they have the labels that their processes publish.
  void label_threads_by(PublishedLabels& published) { published_ = &published; }

  // Says that a perf counter samples the event, rather than a tracepoint or probe.
  void mark_as_counter(profile::EventId event) { counter_events_.push_back(event); }
  void start(std::string title, std::string backend);

  // Counts the occurrence as so many samples taken, and adds `value` to the profile. `marker`, if
  // any, becomes the stack's innermost frame, and the occurrence's cause goes on from there.
  void add(const Stack& stack, const Occurrence& occurrence, profile::EventId event, int64_t value,
           std::string_view marker = {});
  // As add(), for a sample that has been counted under another event, or that no back end took.
  void add_uncounted(const Stack& stack, const Occurrence& occurrence, profile::EventId event,
                     int64_t value, std::string_view marker = {});
  void add_lost(uint64_t samples);

  profile::Heap& heap() { return tables_.recording.profile.heap; }
  void add_heap_source(std::string_view source);
  void add_heap_reading(uint64_t time, uint64_t live_bytes, int64_t resident_growth);

  bool wants(const Stack& stack) const;
  CallFilter& calls() { return calls_; }

  // Estimates the memory that the recording will take once it is named.
  uint64_t bytes() const;
  // While this is on, samples are only counted, as lost.
  void lose_new_samples(bool loses) { loses_new_samples_ = loses; }
  FileCopies& copies() { return copies_; }

  // Returns everything since the last call, up to `now`.
  Recording take(uint64_t now, bool has_command_exited = false);

 private:
  struct Tables {
    Recording recording;
    uint64_t stack_frames = 0;                  // The total over all distinct stacks.
    std::vector<process::MappedFilePtr> files;  // Held so that no other file gets their addresses.
    absl::flat_hash_map<const process::MappedFile*, profile::ObjectId> objects;
    absl::flat_hash_map<Frame, profile::LocationId> locations;
    absl::flat_hash_map<std::string, profile::LocationId> markers;
    absl::flat_hash_map<uint32_t, std::vector<profile::ThreadId>> threads;  // By tid.
    std::vector<PublishedLabels::Source> published;  // By thread, if published_ is set.
    ContextTable contexts;
    // The samples that others like them may still be added to, by index, and since when.
    absl::flat_hash_map<std::array<uint32_t, 5>, size_t> sums;
    int64_t sums_since = 0;
  };

  void record(const Stack& stack, const Entry& entry);
  void count(const Stack& stack, const Occurrence& occurrence);
  void finish_labels(uint64_t now);
  void add_to_sum(const profile::Sample& sample);
  profile::StackId stack_of(const Stack& stack, std::string_view marker,
                            const Occurrence& occurrence);
  void append_frames(const Stack& stack);
  std::string name_of_cause(const Stack& waiter, const Occurrence& occurrence);
  profile::ContextId context_of(const Occurrence& occurrence);
  profile::ThreadId cause_of(const Occurrence& occurrence);
  profile::ObjectId object_of(const Frame& frame);
  profile::LocationId location_of(const Frame& frame);
  profile::LocationId marker_named(std::string_view name);
  std::string_view thread_name(const Stack& stack, uint32_t tid, uint64_t time);
  profile::ThreadId thread_of(const Stack& stack, uint32_t tid, uint64_t time);

  std::vector<profile::Event> events_;
  std::vector<profile::EventId> counter_events_;
  const Options& options_;
  Log& log_;
  runtimes::Instances* runtimes_ = nullptr;
  PublishedLabels* published_ = nullptr;
  std::string title_;
  std::string backend_;
  uint64_t first_epoch_ns_ = 0;  // When the capture began, which also identifies it.
  uint64_t started_ = 0;         // When the profile that is being recorded began.
  bool is_from_start_ = true;    // That profile began when the capture did.
  bool loses_new_samples_ = false;
  FileCopies copies_;
  CallFilter calls_;
  Tables tables_;
  std::vector<profile::LocationId> scratch_;
};

}  // namespace unspool::stacks
