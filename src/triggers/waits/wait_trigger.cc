#include "triggers/waits/wait_trigger.h"

#include "base/error.h"
#include "target/cpus.h"
#include "triggers/waits/landmarks.h"
#include "triggers/waits/waiting_threads.h"

namespace unspool::triggers {
namespace {

// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
// The caller's thread takes that lock for on_take().
class WaitTrigger final : public Trigger {
 public:
  explicit WaitTrigger(std::vector<std::unique_ptr<WaitUse>> uses) : uses_(std::move(uses)) {}

  abi::trigger_id id() const override { return abi::TRIGGER_SCHEDULER; }

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    for (const auto& use : uses_) use->configure(settings_, bpf, workspace);
    bpf.set_section(".rodata.waits", settings_);

    const uint64_t threads = workspace.target.options().is_process_tree() ? 32768 : 131072;
    bpf.set_max_entries("waits", threads);
    const uint64_t cpus = target::online_cpus().back() + 1;
    bpf.set_max_entries("kernel_stacks", cpus << abi::KERNEL_STACK_CACHE_BITS);
    if (wants_wakers()) {
      bpf.set_max_entries("wait_details", threads);
      bpf.set_section(".rodata.landmarks", read_landmarks());
    }
    for (const Hook& hook : hooks()) bpf.enable(hook.program);
    if (finds_waiting_threads()) bpf.enable("find_waiting_thread");
    return {.named_stacks = true, .tables_in_advance = true};
  }

  void attach() override {
    for (const Hook& hook : hooks()) {
      try {
        links_.push_back(bpf_->attach_raw_tracepoint(hook.program, hook.tracepoint));
      } catch (const Error&) {
        if (!hook.is_for_kernel_locks) throw;
        workspace_->log.notice("the kernel's own locks are left out: that needs Linux 5.19");
      }
    }
    for (const auto& use : uses_) use->on_attach();
    if (!finds_waiting_threads()) return;
    for (const abi::waiting_thread& thread : define_stacks_of_waiting_threads(*bpf_, *workspace_)) {
      for (const auto& use : uses_) use->on_waiting_thread(thread);
    }
  }

  void detach() override { links_.clear(); }

  void on_stack(const stacks::Stack& stack, const stacks::Occurrence& occurrence) override {
    for (const auto& use : uses_) use->on_stack(stack, occurrence);
  }

  void on_record(const abi::record_header& header, ByteSpan record) override {
    for (const auto& use : uses_) use->on_record(header, record);
  }

  uint64_t samples_in_own_records() const override {
    uint64_t total = 0;
    for (const auto& use : uses_) total += use->samples_in_own_records();
    return total;
  }

  void on_batch_end(uint64_t now) override {
    for (const auto& use : uses_) use->on_batch_end(now);
  }

  uint64_t next_batch_due() const override {
    uint64_t due = UINT64_MAX;
    for (const auto& use : uses_) due = std::min(due, use->next_batch_due());
    return due;
  }

  void use_held_stacks() override {
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      if (wait.since != 0) workspace_->stacks.keep(wait.stack);
    }
    for (const auto& [task, details] : bpf_->entries<uint64_t, abi::wait_details>("wait_details")) {
      workspace_->stacks.keep(details.waker.stack);
    }
  }

  void on_take(uint64_t now) override {
    if (links_.empty()) return;
    for (const auto& use : uses_) use->on_take(now);
  }

  void finish(uint64_t now) override {
    for (const auto& use : uses_) use->finish(now);
  }

 private:
  struct Hook {
    std::string program;
    std::string tracepoint;
    bool is_for_kernel_locks = false;
  };

  // Each program that ends something is attached before the one that begins it.
  std::vector<Hook> hooks() const {
    std::vector<Hook> hooks{{"on_wakeup", "sched_wakeup"}};
    if (wants_wakers()) {
      hooks.push_back({"on_waking", "sched_waking"});
      hooks.push_back({"on_thread_exit", "sched_process_exit"});
    }
    hooks.push_back({"on_switch", "sched_switch"});
    if (settings_.counts_waits != 0 || settings_.path_pid != 0) {
      hooks.push_back({"on_new_thread", "sched_wakeup_new"});
    }
    if (settings_.follows_locks != 0) {
      hooks.push_back({"on_kernel_lock_taken", "contention_end", true});
      hooks.push_back({"on_kernel_contention", "contention_begin", true});
    }
    return hooks;
  }

  bool wants_wakers() const {
    return settings_.names_wakers != 0 || settings_.follows_locks != 0 || settings_.path_pid != 0;
  }

  // Whether to look for threads that were blocked before the capture began. That takes a task
  // iterator, which needs the running kernel's own BTF and can't tell which CPU a thread left.
  bool finds_waiting_threads() const {
    const Target& target = workspace_->target.options();
    return !target.is_command() && target.cpus.empty() && workspace_->options.btf_path.empty();
  }

  std::vector<std::unique_ptr<WaitUse>> uses_;
  abi::wait_settings settings_{};
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::vector<UniqueFd> links_;
};

}  // namespace

std::unique_ptr<Trigger> make_wait_trigger(std::vector<std::unique_ptr<WaitUse>> uses) {
  return std::make_unique<WaitTrigger>(std::move(uses));
}

}  // namespace unspool::triggers
