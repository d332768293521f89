#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <functional>
#include <random>

#include "base/clock.h"
#include "base/time_share.h"
#include "runtimes/tasks.h"
#include "stacks/stack_pool.h"
#include "triggers/waits/off_cpu.h"

namespace unspool::triggers {

// Samples the waits of goroutines and other tasks, which the kernel never sees. It reads every task
// up to 100 times a second, and each reading stands for the time since the last. It reads less
// often if that would take more than a small share of a CPU. Only the thread that handles records
// calls it.
class TaskSampler {
 public:
  using Report = std::function<void(const stacks::Stack&, const stacks::Occurrence&)>;

  // `options` must outlive this. Each occurrence's tag is an abi::wait_kind.
  TaskSampler(Workspace& workspace, const kernel::BpfObject& bpf, const OffCpuOptions& options,
              Report report)
      : workspace_(workspace), bpf_(bpf), options_(options), report_(std::move(report)) {}

  // Returns UINT64_MAX if no process has tasks, unless one may have started since we looked.
  uint64_t due() const { return processes_.empty() && !has_put_off_ ? UINT64_MAX : due_; }
  void sample_if_due();
  // Reports what has been seen so far of the waits that are still under way.
  void report_parts();
  void finish(uint64_t now);

  // Whether a thread that waits with this stack is only a runtime that has no task to run.
  bool is_idle(const stacks::Stack& stack) const;
  // If the stack is of a thread that is running a task, returns it as the task's.
  std::optional<stacks::Stack> as_task(const stacks::Stack& stack) const;

 private:
  struct Wait {
    runtimes::ParkedTask task;
    stacks::StackPtr stack;  // Null if the task is the runtime's own.
    uint64_t since = 0;
    uint64_t reported_until = 0;
    uint64_t seen_at = 0;
    stacks::ContextPtr context;
  };

  struct Sampled {
    uint64_t at = 0;
    absl::flat_hash_map<uint64_t, Wait> waits;  // By task.
  };

  runtimes::Tasks* tasks_of(Pid pid) const;
  void end_exited(absl::FunctionRef<uint64_t(uint64_t last_read)> end);
  void sample_all(uint64_t now);
  void sample(process::Process& process, runtimes::Tasks& tasks, Sampled& sampled, uint64_t now);
  stacks::Stack build(process::Process& process, std::string_view name, runtimes::TaskStack found,
                      uint64_t now);
  stacks::ContextPtr context_of(Pid pid, uint64_t task);
  void add_to_sums(Wait& wait, bool has_ended);
  void report_sums();

  Workspace& workspace_;
  const kernel::BpfObject& bpf_;
  const OffCpuOptions& options_;
  Report report_;
  absl::flat_hash_map<Pid, Sampled> processes_;
  // A crowd of tasks that waited alike is one sample. The key has the kind, the start and the end.
  absl::flat_hash_map<
      std::tuple<stacks::StackPtr, stacks::ContextPtr, uint16_t, uint64_t, uint64_t>,
      stacks::Occurrence>
      sums_;
  stacks::StackPool pool_;
  // The contexts that this reading has met, so that tasks with equal ones can be summed.
  absl::flat_hash_map<std::pair<profile::Labels, const stacks::Call*>, stacks::ContextPtr>
      contexts_;
  uint64_t due_ = 0;
  bool has_put_off_ = false;
  TimeShare share_{100, 25 * kMillisecond};
  uint64_t last_work_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace unspool::triggers
