#include "triggers/waits/path/critical_path.h"

#include "base/error.h"
#include "stacks/stack_pool.h"
#include "triggers/waits/path/path_profile.h"
#include "triggers/waits/path/wait_roles.h"

namespace unspool::triggers {
namespace {

// A wait takes 96 bytes, and a tick 24. When there are this many, the older half are forgotten.
constexpr size_t kMostRemembered = 4'000'000;

class CriticalPath final : public ClockedWaitUse {
 public:
  CriticalPath(profile::EventId event, uint64_t clock_period)
      : event_(event), clock_period_(clock_period) {}

  void configure(abi::wait_settings& settings, const kernel::BpfObject& bpf,
                 Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    roles_.emplace(workspace);
    const target::ResolvedTarget& target = workspace.target;
    pid_ = target.child() != nullptr ? target.child()->pid() : target.options().pids.front();
    tid_ = target.threads().empty() ? pid_ : target.threads().front().tid;
    settings.path_pid = pid_;
  }

  void on_attach() override { start_ = monotonic_ns(); }

  void on_tick(const stacks::Stack& stack, const stacks::Occurrence& occurrence,
               bool /*is_counted*/) override {
    ticks_.push_back({occurrence.time, pool_.intern(stack).get(), occurrence.tid,
                      static_cast<uint32_t>(occurrence.count)});
  }

  void on_record(const abi::record_header& header, ByteSpan record) override {
    if (header.kind == abi::RECORD_RUN) return add_run(ByteReader(record).read<abi::run_record>());
    if (header.kind != abi::RECORD_GROUP_EXIT && header.kind != abi::RECORD_THREAD_END) return;
    const auto exit = ByteReader(record).read<abi::exit_record>();
    if (header.kind == abi::RECORD_GROUP_EXIT) {
      history_.add_group_exit(header.pid, header.time, exit.run);
    } else if (tid_ == pid_ || header.tid == tid_) {
      last_exit_ = exit;
    }
  }

  void on_batch_end(uint64_t now) override {
    if (history_.size() + ticks_.size() < kMostRemembered) return;
    const uint64_t half_of_ticks = ticks_.empty() ? now : ticks_[ticks_.size() / 2].time;
    history_.forget_before(ticks_.size() > history_.size() ? half_of_ticks
                                                           : history_.median_time());
    std::erase_if(ticks_, [&](const Tick& tick) { return tick.time < history_.whole_since(); });
  }

  void finish(uint64_t now) override {
    std::ranges::sort(ticks_, {}, &Tick::time);
    PathProfile profile(ticks_, clock_period_);
    const auto [run, until] = end_of_path(now);
    history_.follow(pid_, run, start_, until, [&](const Leg& leg) { profile.add(leg); });
    for (const PathSample& sample : std::move(profile).finish()) record(sample);
  }

 private:
  const stacks::Stack* stack_for(uint64_t key) {
    if (key == 0) return nullptr;
    const auto [entry, is_new] = by_key_.try_emplace(key);
    if (entry->second == nullptr) {
      if (const stacks::StackPtr stack = workspace_->stacks.find(key)) {
        entry->second = pool_.intern(*stack).get();
      }
    }
    return entry->second;
  }

  void add_run(const abi::run_record& record) {
    const abi::record_header& header = record.header;
    const stacks::Stack* stack =
        record.stack == abi::NO_STACK_YET
            ? pool_.intern(empty_stack(*workspace_, header.pid, header.tid)).get()
            : stack_for(record.stack);
    history_.add({
        .run = {header.time, record.previous.task, header.tid},
        .previous_start = record.previous.start,
        .since = record.since,
        .woken = record.waker.time,
        .waker = record.waker.run,
        .stack = stack,
        .waker_stack = stack_for(record.waker.stack),
        .rival = stack_for(record.rival),
        .rival_tid = record.rival_tid,
        .pid = header.pid,
        .kind = record.kind,
        .role = stack != nullptr ? roles_->role_of(record, *stack) : WaitRole::dependency,
    });
  }

  // Returns the run and the time at which the path ends: the process's last, or else where its
  // thread is now. A wait that is still under way is added to the history as if it had just ended.
  std::pair<abi::run_id, uint64_t> end_of_path(uint64_t now) {
    const auto all_details = bpf_->entries<uint64_t, abi::wait_details>("wait_details");
    const absl::flat_hash_map<uint64_t, abi::wait_details> details(all_details.begin(),
                                                                   all_details.end());
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      const auto found = details.find(task);
      if (wait.tid != tid_ || found == details.end()) continue;
      const abi::run_id run{found->second.run_start, abi::short_id_of(task), tid_};
      if (wait.since == 0) return {run, now};
      const uint64_t end = std::max(now, run.start + 1);
      add_run({{end, pid_, tid_},
               run,
               wait.since,
               wait.stack,
               found->second.waker,
               0,
               0,
               static_cast<uint16_t>(wait.kind)});
      return {{end, run.task, tid_}, now};
    }
    if (last_exit_) return {last_exit_->run, last_exit_->header.time};
    // Either the thread has never left its CPU, or the record of its end was lost.
    return {{history_.size() == 0 || workspace_->system.is_running(pid_) ? 0 : now, 0, tid_}, now};
  }

  void record(const PathSample& sample) {
    stacks::Stack stand_in;
    if (sample.stack == nullptr) {
      stand_in = empty_stack(*workspace_, pid_, sample.tid);
      if (sample.kind == Leg::Kind::forgotten) {
        stand_in.ending = unwind::Ending::history_full;
      } else if (sample.kind != Leg::Kind::running) {
        stand_in.ending = unwind::Ending::wait_lost;
      }
    }
    const bool is_wait =
        sample.kind == Leg::Kind::blocked || sample.kind == Leg::Kind::waiting_for_cpu;
    const stacks::Occurrence occurrence{
        .time = sample.since,
        .tid = sample.tid,
        .duration = sample.until - sample.since,
        .cause = sample.cause != nullptr ? pool_.intern(*sample.cause) : nullptr,
        .cause_tid = sample.cause_tid};
    workspace_->recorder.add(sample.stack != nullptr ? *sample.stack : stand_in, occurrence, event_,
                             static_cast<int64_t>(sample.value),
                             is_wait ? marker_of(kStatesOfWaits.at(sample.wait_kind)) : "");
  }

  profile::EventId event_;
  uint64_t clock_period_;
  const kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  Pid pid_ = 0;
  Pid tid_ = 0;
  uint64_t start_ = 0;
  stacks::StackPool pool_;  // It owns every stack of the history and the ticks.
  absl::flat_hash_map<uint64_t, const stacks::Stack*> by_key_;
  std::optional<WaitRoles> roles_;
  History history_;
  std::deque<Tick> ticks_;
  std::optional<abi::exit_record> last_exit_;
};

}  // namespace

std::unique_ptr<ClockedWaitUse> make_critical_path(profile::EventId event, const Target& target,
                                                   uint64_t clock_period) {
  if (!target.is_command() && target.pids.size() != 1) {
    throw Error(ErrorKind::usage, "a critical path leads to the end of one command or thread")
        .with_remedy("give -- COMMAND, or one -p PID");
  }
  if (!target.comm.empty() || !target.cpus.empty()) {
    throw Error(ErrorKind::usage, "a critical path may go through any thread and any CPU")
        .with_remedy("drop --comm and --cpu");
  }
  return std::make_unique<CriticalPath>(event, clock_period);
}

}  // namespace unspool::triggers
