#include "triggers/waits/path/critical_path.h"

#include "base/error.h"
#include "stacks/stack_pool.h"
#include "triggers/waits/path/path_profile.h"
#include "triggers/waits/path/wait_roles.h"

namespace unspool::triggers {
namespace {

// A wait takes 112 bytes, and a tick 40. When there are this many, the older half are forgotten.
constexpr size_t kMostRemembered = 4'000'000;
// The paths of calls are followed this often, so that many share the sorting of the history.
constexpr uint64_t kCallPeriod = 250 * kMillisecond;

class CriticalPath final : public ClockedWaitUse {
 public:
  CriticalPath(profile::EventId event, uint64_t clock_period, bool is_of_calls)
      : event_(event), clock_period_(clock_period), is_of_calls_(is_of_calls) {}

  void configure(abi::wait_settings& settings, const kernel::BpfObject& bpf,
                 Workspace& workspace) override {
    bpf_ = &bpf;
    workspace_ = &workspace;
    roles_.emplace(workspace);
    if (is_of_calls_) {
      settings.path_pid = abi::PID_LIMIT;
      return workspace.recorder.calls().listen(std::bind_front(&CriticalPath::add_call, this));
    }
    const target::ResolvedTarget& target = workspace.target;
    pid_ = target.child() != nullptr ? target.child()->pid() : target.options().pids.front();
    tid_ = target.threads().empty() ? pid_ : target.threads().front().tid;
    settings.path_pid = pid_;
  }

  void on_attach() override { start_ = monotonic_ns(); }

  void on_tick(const stacks::Stack& stack, const stacks::Occurrence& occurrence,
               bool /*is_counted*/) override {
    ticks_.push_back({occurrence.time, pool_.intern(stack).get(), occurrence.tid,
                      static_cast<uint32_t>(occurrence.count), occurrence.context});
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
    if (is_of_calls_ && now >= next_calls_) {
      next_calls_ = now + kCallPeriod;
      record_calls();
      forget_before(workspace_->recorder.calls().earliest_start());
    }
    // Where each request has its own labels, each key keeps a context alive.
    constexpr size_t kWaitsPerKey = 4;
    if (history_.size() + ticks_.size() + (kWaitsPerKey * by_key_.size()) < kMostRemembered) return;
    forget_before(ticks_.size() > history_.size() ? ticks_[ticks_.size() / 2].time
                                                  : history_.median_time());
  }

  void on_take(uint64_t /*now*/) override { record_calls(); }

  void finish(uint64_t now) override {
    if (is_of_calls_) return record_calls();
    const Path path = path_of_thread(now);
    record_paths({&path, 1}, nullptr);
  }

 private:
  // A path that is yet to be followed back, from the moment `until` of `run`.
  struct Path {
    Pid pid = 0;
    abi::run_id run{};
    uint64_t since = 0;
    uint64_t until = 0;
  };

  void forget_before(uint64_t time) {
    history_.forget_before(time);
    std::erase_if(ticks_, [&](const Tick& tick) { return tick.time < time; });
    by_key_.clear();
    // A thread with no entry is taken to have been running since before the history.
    absl::erase_if(latest_runs_, [&](const auto& entry) { return entry.second.start < time; });
  }

  void add_call(const stacks::CallFilter::Stretch& call, const stacks::CallPtr& verdict) {
    Path path{call.pid, {.tid = call.tid}, call.since, call.until};
    const auto latest = latest_runs_.find(call.tid);
    if (call.is_under_way) {
      path.run = current_run(call.pid, call.tid, call.until).value_or(path.run);
    } else if (latest != latest_runs_.end()) {
      path.run = latest->second;
    }
    // Calls that need not be told apart are followed together, which lets them share their ticks.
    CallPaths& alike = calls_[{verdict->verdict, verdict->number}];
    alike.verdict = verdict;
    alike.paths.push_back(path);
  }

  void record_calls() {
    for (const auto& [key, alike] : std::exchange(calls_, {}))
      record_paths(alike.paths, alike.verdict);
  }

  void record_paths(std::span<const Path> paths, const stacks::CallPtr& call) {
    if (!std::ranges::is_sorted(ticks_, {}, &Tick::time))
      std::ranges::sort(ticks_, {}, &Tick::time);
    absl::flat_hash_map<Pid, PathProfile> by_process;
    for (const auto& [pid, run, since, until] : paths) {
      PathProfile& profile = by_process.try_emplace(pid, ticks_, clock_period_).first->second;
      history_.follow(pid, run, since, until, [&](const Leg& leg) { profile.add(leg); });
    }
    for (auto& [pid, profile] : by_process) {
      for (const PathSample& sample : std::move(profile).finish()) record(sample, pid, call);
    }
  }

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
    const abi::run_id run{header.time, record.previous.task, header.tid};
    if (is_of_calls_) latest_runs_[header.tid] = run;
    history_.add({
        .run = run,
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
        .context = workspace_->stacks.find_context(record.stack),
    });
  }

  // Returns the run that the thread is in, if the kernel knows of the thread. A wait that is still
  // under way is added to the history as if it had just ended.
  std::optional<abi::run_id> current_run(Pid pid, Pid tid, uint64_t now) {
    const auto all_details = bpf_->entries<uint64_t, abi::wait_details>("wait_details");
    const absl::flat_hash_map<uint64_t, abi::wait_details> details(all_details.begin(),
                                                                   all_details.end());
    for (const auto& [task, wait] : bpf_->entries<uint64_t, abi::wait>("waits")) {
      const auto found = details.find(task);
      if (wait.tid != tid || found == details.end()) continue;
      const abi::run_id run{found->second.run_start, abi::short_id_of(task), tid};
      if (wait.since == 0) return run;
      const uint64_t end = std::max(now, run.start + 1);
      add_run({{end, pid, tid},
               run,
               wait.since,
               wait.stack,
               found->second.waker,
               0,
               0,
               static_cast<uint16_t>(wait.kind)});
      return abi::run_id{end, run.task, tid};
    }
    return std::nullopt;
  }

  // The path ends where the thread is now, or else with the process's last run.
  Path path_of_thread(uint64_t now) {
    if (const auto run = current_run(pid_, tid_, now)) return {pid_, *run, start_, now};
    if (last_exit_) return {pid_, last_exit_->run, start_, last_exit_->header.time};
    // Either the thread has never left its CPU, or the record of its end was lost.
    const bool has_never_left = history_.size() == 0 || workspace_->system.is_running(pid_);
    return {pid_, {has_never_left ? 0 : now, 0, tid_}, start_, now};
  }

  // A sample belongs to the call whose path it is on, whichever call its own thread was in.
  void record(const PathSample& sample, Pid pid, const stacks::CallPtr& call) {
    stacks::Stack stand_in;
    if (sample.stack == nullptr) {
      stand_in = empty_stack(*workspace_, pid, sample.tid);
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
        .context = sample.context == nullptr && !call
                       ? nullptr
                       : std::make_shared<const stacks::Context>(stacks::Context{
                             sample.context != nullptr ? sample.context->labels : profile::Labels(),
                             call}),
        .cause = sample.cause != nullptr ? pool_.intern(*sample.cause) : nullptr,
        .cause_tid = sample.cause_tid};
    workspace_->recorder.add(sample.stack != nullptr ? *sample.stack : stand_in, occurrence, event_,
                             static_cast<int64_t>(sample.value),
                             is_wait ? marker_of(kStatesOfWaits.at(sample.wait_kind)) : "");
  }

  profile::EventId event_;
  uint64_t clock_period_;
  bool is_of_calls_;  // The paths are those of the calls of --during, and not the target's own.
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

  struct CallPaths {
    stacks::CallPtr verdict;
    std::vector<Path> paths;
  };
  std::map<std::pair<stacks::Call::Verdict, uint64_t>, CallPaths> calls_;
  absl::flat_hash_map<Pid, abi::run_id> latest_runs_;  // By thread.
  uint64_t next_calls_ = 0;
};

}  // namespace

std::unique_ptr<ClockedWaitUse> make_critical_path(profile::EventId event, const Target& target,
                                                   uint64_t clock_period, bool is_of_calls) {
  if (!is_of_calls && !target.is_command() && target.pids.size() != 1) {
    throw Error(ErrorKind::usage, "a critical path leads to the end of one command or thread")
        .with_remedy("give -- COMMAND, one -p PID, or --during");
  }
  if (!target.comm.empty() || !target.cpus.empty()) {
    throw Error(ErrorKind::usage, "a critical path may go through any thread and any CPU")
        .with_remedy("drop --comm and --cpu");
  }
  return std::make_unique<CriticalPath>(event, clock_period, is_of_calls);
}

}  // namespace unspool::triggers
