#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "perf/counter.h"
#include "perf/perf_event.h"
#include "stacks/timeline.h"
#include "triggers/trigger.h"

namespace unspool::capture {

// A back end is where stacks come from: BPF, or perf's stack copies. The caller's thread makes and
// starts it. After that it is called only under the collector's lock, by the collection thread. The
// exceptions are on_take() and kernel_bytes(), which the caller's thread calls.
class Backend : public stacks::RecordSource {
 public:
  virtual std::string_view name() const = 0;
  // How far process events can be followed with the rights that this back end has.
  virtual perf::PerfReach reach() const = 0;

  virtual void start() = 0;
  virtual void stop() = 0;

  // Starts sampling on CPUs that have come online, or come back. Their old rings have just been
  // read.
  virtual void add_cpus(const std::vector<uint32_t>& cpus) = 0;
  virtual void on_process(process::ProcessChange /*change*/, const process::Process& /*process*/) {}
  virtual void on_batch_end(uint64_t /*now*/) {}
  // Returns the time by which on_batch_end() is wanted again, if that is sooner than usual.
  virtual uint64_t next_batch_due() const { return UINT64_MAX; }
  // Is called after stop() and the last record.
  virtual void finish(uint64_t /*now*/) {}

  // A recording is about to be taken: gives the recorder the losses since the last one.
  virtual void on_take(uint64_t now) = 0;

  // Limits the unwind tables to this, instead of to their share of Options::memory_bytes.
  virtual void limit_tables(uint64_t /*bytes*/) {}
  // Returns the memory of its rings and maps.
  virtual uint64_t kernel_bytes() const = 0;
};

// Walks stacks in the kernel. Both functions throw if this machine or these rights won't allow it.
std::unique_ptr<Backend> make_bpf_backend(triggers::Workspace& workspace,
                                          std::vector<std::unique_ptr<triggers::Trigger>> triggers);

// Has perf copy stacks, and walks them all in user space.
std::unique_ptr<Backend> make_perf_backend(triggers::Workspace& workspace,
                                           const std::vector<perf::Counter>& counters);

}  // namespace unspool::capture
