#include "triggers/waits/locks/contention.h"

#include <absl/container/flat_hash_map.h>
#include <bpf/bpf.h>
#include <fmt/format.h>

#include "base/text.h"
#include "triggers/waits/locks/charges.h"
#include "triggers/waits/locks/deadlocks.h"
#include "triggers/waits/locks/ledger.h"
#include "triggers/waits/locks/lock_finder.h"

namespace unspool::triggers {
namespace {

using Blamed = Charges::Blamed;

constexpr uint64_t kTidyingPeriod = 100 * kMillisecond;
// A wait of this age is checked against the kernel's account, and for a deadlock.
constexpr uint64_t kSuspectAge = 200 * kMillisecond;
constexpr uint64_t kCheckingPeriod = 250 * kMillisecond;

bool is_kernel_lock(const abi::lock& lock) { return lock.kind >= abi::LOCK_KERNEL_MUTEX; }

class Contention final : public WaitUse {
 public:
  explicit Contention(profile::EventId event) : event_(event) {}

  void configure(abi::wait_settings& settings, const kernel::BpfObject& bpf,
                 Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    finder_.emplace(workspace);
    settings.follows_locks = true;
  }

  void on_waiting_thread(const abi::waiting_thread& thread) override {
    if (thread.awaited.kind == abi::LOCK_NONE) return;
    const abi::wait& wait = thread.wait;
    begin({{wait.since, wait.pid, wait.tid}, thread.awaited, thread.task, wait.since, wait.stack});
  }

  void on_record(const abi::record_header& header, ByteSpan record) override {
    if (header.kind == abi::RECORD_LOCK_WAIT) begin(ByteReader(record).read<abi::lock_record>());
    if (header.kind == abi::RECORD_LOCK_WAKE) wake(ByteReader(record).read<abi::lock_record>());
  }

  void on_batch_end(uint64_t now) override {
    if (now >= next_check_) {
      check_old_waits(now);
      next_check_ = now + kCheckingPeriod;
    }
    if (now < next_tidying_) return;
    next_tidying_ = now + kTidyingPeriod;
    // A thread that gave up, and has not tried again, was waiting for a holder that we can't know.
    absl::erase_if(waiters_, [&](auto& entry) {
      const Waiter& waiter = entry.second;
      if (waiter.ended_at == 0 || waiter.ended_at + kTidyingPeriod > now) return false;
      blame_waiter(entry.second, waiter.ended_at);
      return true;
    });
    absl::erase_if(locks_, [](const auto& entry) { return entry.second.use_count() == 1; });
    charges_.record(workspace_->recorder, event_);
  }

  void on_take(uint64_t now) override {
    for (auto& [tid, waiter] : waiters_) {
      if (!waiter.is_deadlocked || waiter.ended_at != 0) continue;
      blame_waiter(waiter, now);
    }
    charges_.record(workspace_->recorder, event_);
  }

  void finish(uint64_t now) override {
    for (auto& [tid, waiter] : waiters_) blame_waiter(waiter, now);
    charges_.record(workspace_->recorder, event_);
  }

 private:
  struct Lock {
    Ledger ledger;
    runtimes::CodePtr marker;
    uint64_t charged_until = 0;
  };

  // A thread's latest wait for a lock.
  struct Waiter {
    abi::lock_record wait{};
    stacks::StackPtr stack;
    std::shared_ptr<Lock> lock;
    uint64_t ended_at = 0;
    bool seems_over = false;  // The kernel had no such wait at the last check.
    bool is_deadlocked = false;
    uint64_t blamed_until = 0;
    stacks::ContextPtr context;
  };

  void begin(const abi::lock_record& wait) {
    const abi::record_header& header = wait.header;
    const stacks::StackPtr stack = workspace_->stacks.find(wait.stack);
    if (!stack) return workspace_->recorder.add_lost(1);
    const auto awaited = finder_->lock_of(wait, *stack, [&] { return is_under_way(wait); });
    if (!awaited) return;

    std::shared_ptr<Lock>& lock = locks_[{is_kernel_lock(wait.lock) ? 0 : header.pid, awaited->id}];
    if (!lock) lock = std::make_shared<Lock>(Lock{{}, awaited->marker, wait.since});
    if (awaited->role == runtimes::AwaitedLock::Role::hands_over) {
      return blame_holder(*lock, wait, wait.stack, header.tid);
    }
    Waiter& waiter = waiters_[header.tid];
    if (waiter.lock && (waiter.lock != lock || waiter.is_deadlocked)) {
      blame_waiter(waiter, wait.since);
    }
    waiter = {wait,  stack, lock,       0,
              false, false, wait.since, workspace_->stacks.find_context(wait.stack)};
    lock->ledger.begin_wait(header.tid, wait.since);
  }

  void wake(const abi::lock_record& wake) {
    const abi::record_header& header = wake.header;
    const auto found = waiters_.find(header.tid);
    if (found == waiters_.end() || found->second.wait.since != wake.since) return;
    Waiter& waiter = found->second;
    waiter.ended_at = header.time;
    if (waiter.is_deadlocked) return blame_waiter(waiter, header.time);
    waiter.lock->ledger.end_wait(header.tid, header.time);
    if (wake.holder != 0) blame_holder(*waiter.lock, wake, wake.holder, wake.holder_tid);
  }

  void blame_holder(Lock& lock, const abi::lock_record& record, uint64_t stack_key, Pid holder) {
    stacks::StackPtr stack = workspace_->stacks.find(stack_key);
    if (!stack) return;
    const uint64_t time = record.header.time;
    charges_.add({stack_key, std::move(stack), holder, Blamed::holder, lock.marker,
                  is_kernel_lock(record.lock), std::exchange(lock.charged_until, time), time,
                  lock.ledger.release(holder, time), 1,
                  workspace_->stacks.find_context(stack_key)});
  }

  // Charges a waiter with what is owed for its own waits, and ends any that is under way. A thread
  // in a deadlock goes on waiting, outside the ledger.
  void blame_waiter(Waiter& waiter, uint64_t time) {
    const Pid tid = waiter.wait.header.tid;
    const uint64_t until = waiter.ended_at != 0 ? waiter.ended_at : time;
    const uint64_t since = std::min(until, std::exchange(waiter.blamed_until, until));
    const uint64_t owed = waiter.lock->ledger.write_off(tid, until);
    charges_.add({waiter.wait.stack, waiter.stack, tid,
                  waiter.is_deadlocked ? Blamed::deadlocked_waiter : Blamed::waiter,
                  waiter.lock->marker, is_kernel_lock(waiter.wait.lock), since, until,
                  waiter.is_deadlocked && owed == 0 ? until - since : owed, 1, waiter.context});
  }

  bool is_under_way(const abi::lock_record& record) const {
    abi::wait wait{};
    return bpf_map_lookup_elem(bpf_->map_fd("waits"), &record.task, &wait) == 0 &&
           wait.since == record.since && wait.woken == 0;
  }

  void check_old_waits(uint64_t now) {
    std::vector<MutexWaiter> suspects;
    for (auto& [tid, waiter] : waiters_) {
      const abi::lock_record& wait = waiter.wait;
      if (waiter.ended_at != 0 || wait.since + kSuspectAge > now) continue;
      if (waiter.seems_over) {
        // The record of its end has had time to arrive, so it was lost.
        waiter.lock->ledger.write_off(tid, now);
        waiter.blamed_until = waiter.ended_at = now;
      } else if (!is_under_way(wait)) {
        waiter.seems_over = true;
      } else if (wait.lock.kind == abi::LOCK_MUTEX_FUTEX && wait.lock.is_timed == 0 &&
                 !waiter.is_deadlocked) {
        suspects.push_back({wait.header.pid, tid, RuntimeAddress(wait.lock.address)});
      }
    }
    for (const std::vector<Pid>& cycle : find_deadlocks(suspects, workspace_->system)) {
      // If no thread has run since before we read the owners, they held the mutexes all at once.
      const auto is_stuck = [&](Pid tid) { return is_under_way(waiters_.at(tid).wait); };
      if (std::ranges::all_of(cycle, is_stuck)) report_deadlock(cycle, now);
    }
  }

  void report_deadlock(const std::vector<Pid>& cycle, uint64_t now) {
    std::vector<std::string> links;
    for (size_t i = 0; i < cycle.size(); ++i) {
      Waiter& waiter = waiters_.at(cycle[i]);
      waiter.is_deadlocked = true;
      blame_waiter(waiter, now);
      links.push_back(fmt::format("thread {} waits for {}, which {} holds", cycle[i],
                                  waiter.lock->marker->functions_at(0).front().function,
                                  cycle[(i + 1) % cycle.size()]));
    }
    const std::string& process = waiters_.at(cycle.front()).stack->process_name;
    workspace_->log.warn(
        "{}", printable(fmt::format("deadlock in {}: {}", process, fmt::join(links, "; "))));
  }

  profile::EventId event_;
  const kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<LockFinder> finder_;
  // By process, or zero for the kernel, and by the lock's id.
  absl::flat_hash_map<std::pair<Pid, uint64_t>, std::shared_ptr<Lock>> locks_;
  absl::flat_hash_map<Pid, Waiter> waiters_;
  Charges charges_;
  uint64_t next_tidying_ = 0;
  uint64_t next_check_ = 0;
};

}  // namespace

std::unique_ptr<WaitUse> make_contention(profile::EventId event) {
  return std::make_unique<Contention>(event);
}

}  // namespace unspool::triggers
