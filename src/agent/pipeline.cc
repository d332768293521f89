#include "agent/pipeline.h"

#include "base/units.h"
#include "profile/builder.h"

namespace unspool::agent {

Pipeline::Pipeline(PipelineOptions options, MemoryBudget& budget, Log& log)
    : budget_(budget),
      log_(log),
      labeling_(std::move(options.labels), log),
      pusher_(options.push) {}

void Pipeline::share_memory_with(Profiler& profiler) {
  budget_.note(profiler.memory_use());
  profiler.limit_memory(budget_.for_profiler());
}

void Pipeline::keep_budget(Profiler& profiler) {
  const MemoryUse use = profiler.memory_use();
  budget_.note(use);
  if (!use.is_recording_full) return profiler.make_room();
  log_.notice(
      "some profiles are shorter than --interval, to keep within {}; raise --memory for whole ones",
      format_size(budget_.bytes()));
  take_from(profiler);
}

void Pipeline::take_from(Profiler& profiler, const std::string& reason) {
  budget_.note(profiler.memory_use());
  try {
    const profile::Profile taken = profiler.take_edited([&](profile::Profile& unnamed) {
      if (!reason.empty()) unnamed.title += ": " + reason;
      labeling_.complete(unnamed);
      count(unnamed.quality, labeling_.select(unnamed));
    });
    const bool is_scarce = profiler.memory_use().symbol_files == 0 && budget_.is_tight();
    pusher_.push(taken, profiler.take_files(), is_scarce);
  } catch (const std::exception& error) {
    log_.warn("an interval's profile was lost: {}", error.what());
  }
  return_free_memory();
  budget_.note(profiler.memory_use());
  if (!budget_.can_grow_by(0)) {
    log_.warn(
        "the agent is over its budget of {} with no symbols left to drop; raise --memory, or "
        "lower --buffer",
        format_size(budget_.bytes()));
  }
  pusher_.check();
  const uint64_t restarts = profiler.take_restarts();
  const uint64_t files_held = profiler.memory_use().symbol_files;
  const std::scoped_lock lock(mutex_);
  counts_.restarts += restarts;
  counts_.files_held = files_held;
  ++counts_.profiles;
}

void Pipeline::rest() {
  budget_.note({});
  return_free_memory();
  const std::scoped_lock lock(mutex_);
  counts_.files_held = 0;
}

void Pipeline::count(const profile::Quality& quality, uint64_t excluded) {
  const std::scoped_lock lock(mutex_);
  profile::add_counts(counts_.samples, quality);
  counts_.excluded += excluded;
}

Status Pipeline::status() const {
  std::unique_lock lock(mutex_);
  Status status = counts_;
  lock.unlock();
  status.budget_bytes = budget_.bytes();
  status.own_bytes = budget_.own_bytes();
  status.kernel_bytes = budget_.kernel_bytes();
  status.deliveries = pusher_.deliveries();
  status.shipments = pusher_.shipments();
  return status;
}

}  // namespace unspool::agent
