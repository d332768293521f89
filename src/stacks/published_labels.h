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

  // Makes a followed process's labels at least as new as `time`. Most processes of a busy machine
  // are gone before they are worth a search, so that waits a little unless it `is_last_chance`.
  void refresh(process::Pid pid, uint64_t time, bool is_last_chance = false) {
    constexpr uint64_t kDelay = 20 * kMillisecond;
    const auto found = followed_.find(pid);
    if (found == followed_.end() || pid == 0) return;
    if (is_last_chance || time > found->second.since + kDelay) found->second.source->update(time);
  }

  void on_process(process::ProcessChange change, process::Pid pid) {
    using enum process::ProcessChange;
    if (change == started || change == executed || change == ended) followed_.erase(pid);
  }

 private:
  struct Followed {
    Source source;
    uint64_t since = 0;
  };

  const process::System& system_;
  absl::flat_hash_map<process::Pid, Followed> followed_;
};

}  // namespace unspool::stacks
