#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "base/worker.h"
#include "kernel/bpf_object.h"
#include "triggers/trigger.h"

namespace unspool::capture {

// Returns the starter if the recording can do without the deferred runtimes until it meets one.
// That is so if it has only counters, whose samples are many, and nothing says that its target has
// one.
kernel::BpfObject::Source choose_bpf_object(
    const triggers::Workspace& workspace,
    std::span<const std::unique_ptr<triggers::Trigger>> triggers);

// Loads the programs that have every runtime, on a thread of its own, to take over from the
// starter's. Only the thread that handles records calls it.
class DeferredRuntimes {
 public:
  DeferredRuntimes(const kernel::BpfObject& starter, std::string btf_path, Log& log)
      : starter_(starter), btf_path_(std::move(btf_path)), log_(log) {}

  // Starts on that unless it has already. Returns the time from which samples have those runtimes'
  // frames, which until then is the end of time.
  uint64_t load();

 private:
  const kernel::BpfObject& starter_;
  std::string btf_path_;
  Log& log_;
  std::optional<kernel::BpfObject> whole_;
  std::atomic<uint64_t> loaded_at_ = UINT64_MAX;
  Worker worker_;  // It comes last, so that it ends before what it uses goes.
};

}  // namespace unspool::capture
