#include "agent/pipeline.h"

#include "api/profiler_parts.h"
#include "profile/builder.h"

namespace unspool::agent {

Pipeline::Pipeline(PipelineOptions options, MemoryBudget& budget, Log& log)
    : budget_(budget),
      log_(log),
      labeling_(std::move(options.labels), log),
      publisher_(std::move(options.publisher), log) {}

void Pipeline::take_from(Profiler& profiler) {
  budget_.set_kernel_bytes(profiler.kernel_bytes());
  try {
    const profile::Profile taken = profiler.take_edited([this](profile::Profile& unnamed) {
      labeling_.complete(unnamed);
      count(unnamed.quality, labeling_.select(unnamed));
    });
    publisher_.publish(taken, std::exchange(profiler.parts().files, {}));
  } catch (const std::exception& error) {
    log_.warn("an interval's profile was lost: {}", error.what());
  }
  return_free_memory();
  if (MemoryBudget::own_bytes() + budget_.kernel_bytes() > budget_.bytes()) {
    log_.warn(
        "the agent is over its budget of {} with no symbols left to drop; raise --memory, or "
        "lower --buffer",
        format_size(budget_.bytes()));
  }
  const uint64_t restarts = profiler.parts().session.take_restarts();
  const std::scoped_lock lock(mutex_);
  counts_.restarts += restarts;
  counts_.files_held = profiler.parts().namer.files_held();
  ++counts_.profiles;
}

void Pipeline::rest() {
  budget_.set_kernel_bytes(0);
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
  status.own_bytes = MemoryBudget::own_bytes();
  status.kernel_bytes = budget_.kernel_bytes();
  status.deliveries = publisher_.deliveries();
  status.shipments = publisher_.shipments();
  return status;
}

}  // namespace unspool::agent
