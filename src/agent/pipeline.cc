#include "agent/pipeline.h"

namespace unspool::agent {

Pipeline::Pipeline(PipelineOptions options, MemoryBudget& budget, Log& log)
    : budget_(budget),
      log_(log),
      labeling_(std::move(options.labels), log),
      namer_(std::move(options.symbols), options.naming, budget, log),
      publisher_(std::move(options.publisher), log) {}

void Pipeline::process(capture::Recording recording, uint64_t kernel_bytes) {
  budget_.set_kernel_bytes(kernel_bytes);
  const profile::Quality quality = recording.profile.quality;
  const size_t recorded = recording.profile.samples.size();
  labeling_.complete(recording.profile);
  labeling_.select(recording);
  const size_t excluded = recorded - recording.profile.samples.size();
  try {
    const std::vector<elf::FilePtr> files = recording.files;
    publisher_.publish(namer_.name(std::move(recording)), files);
  } catch (const std::exception& error) {
    log_.warn("an interval's profile was lost: {}", error.what());
  }
  namer_.release();
  count(quality, excluded);
  if (MemoryBudget::own_bytes() + kernel_bytes > budget_.bytes()) {
    log_.warn(
        "the agent is over its budget of {} with no symbols left to drop; raise --memory, or "
        "lower --buffer",
        format_size(budget_.bytes()));
  }
}

void Pipeline::rest() {
  budget_.set_kernel_bytes(0);
  namer_.release_all();
  const std::scoped_lock lock(mutex_);
  counts_.files_held = 0;
}

void Pipeline::count(const profile::Quality& quality, uint64_t excluded) {
  const std::scoped_lock lock(mutex_);
  profile::Quality& total = counts_.samples;
  total.complete += quality.complete;
  total.no_user_stack += quality.no_user_stack;
  total.lost += quality.lost;
  for (const auto& [reason, samples] : quality.truncated) total.truncated[reason] += samples;
  counts_.excluded += excluded;
  counts_.files_held = namer_.files_held();
  ++counts_.profiles;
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
