#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "base/clock.h"
#include "process/process_table.h"
#include "runtimes/otel/process_context.h"

namespace unspool::stacks {

// Follows the labels that sampled processes publish about themselves. A process may publish them
// after its first samples, so its threads get them only as a recording is taken. Only the thread
// that handles records calls it.
class PublishedLabels {
 public:
  using Source = std::shared_ptr<runtimes::otel::ProcessContext>;

  explicit PublishedLabels(const process::System& system) : system_(system) {}

  // Begins to follow the process. The result keeps its labels when the process has gone.
  const Source& follow(process::Pid pid, uint64_t time) {
    Followed& followed = followed_[pid];
    if (!followed.source) {
      followed = {std::make_shared<runtimes::otel::ProcessContext>(system_, pid), time};
    }
    return followed.source;
  }

  // Has a followed process's labels read as the batch ends, by when it may be known to have exited.
  // Most processes of a busy machine are gone before they are worth a search, so that waits a
  // little.
  void note_sample(process::Pid pid, uint64_t time) {
    constexpr uint64_t kDelay = 20 * kMillisecond;
    const auto found = followed_.find(pid);
    if (found != followed_.end() && time > found->second.since + kDelay) sampled_at_[pid] = time;
  }

  void on_batch_end() {
    for (const auto& [pid, time] : sampled_at_) refresh(pid, time);
    sampled_at_.clear();
  }

  // Makes a followed process's labels at least as new as `time`.
  void refresh(process::Pid pid, uint64_t time) {
    const auto found = followed_.find(pid);
    if (found != followed_.end() && pid != 0) found->second.source->update(time);
  }

  void on_process(process::ProcessChange change, process::Pid pid) {
    using enum process::ProcessChange;
    if (change == started || change == executed || change == ended) followed_.erase(pid);
    if (change == exiting) sampled_at_.erase(pid);
  }

 private:
  struct Followed {
    Source source;
    uint64_t since = 0;
  };

  const process::System& system_;
  absl::flat_hash_map<process::Pid, Followed> followed_;
  absl::flat_hash_map<process::Pid, uint64_t> sampled_at_;  // In this batch.
};

}  // namespace unspool::stacks
