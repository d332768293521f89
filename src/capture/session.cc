#include "capture/session.h"

#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "base/worker.h"
#include "capture/backend.h"
#include "capture/memory_guard.h"
#include "perf/side_band.h"
#include "target/cpus.h"
#include "target/target_watch.h"
#include "triggers/counter_trigger.h"

namespace unspool::capture {
namespace {

constexpr int kCollectorNiceness = -10;
constexpr int kShortSleepMs = 10;
constexpr int kUsualSleepMs = 100;
constexpr int kLongSleepMs = 500;

// Waking for next to nothing would be a fifth of what continuous profiling costs.
int longest_sleep_ms(const triggers::EventPlan& plan) {
  const auto is_slow = [](const perf::Counter& counter) {
    return counter.is_clock() && counter.period >= 50 * kMillisecond;
  };
  return plan.triggers.empty() && std::ranges::all_of(plan.counters, is_slow) ? kLongSleepMs
                                                                              : kUsualSleepMs;
}

std::unique_ptr<Backend> choose_backend(triggers::Workspace& workspace, triggers::EventPlan plan) {
  for (const perf::Counter& counter : plan.counters) {
    if (!counter.is_clock()) workspace.recorder.mark_as_counter(counter.uses.front().event);
  }
  const BackendChoice choice = workspace.options.backend;
  const bool needs_bpf = !plan.triggers.empty();
  if (choice == BackendChoice::perf && needs_bpf) {
    throw Error(ErrorKind::usage, "the perf back end can sample only cpu and perf events")
        .with_remedy("drop --backend perf");
  }
  if (choice == BackendChoice::perf) return make_perf_backend(workspace, plan.counters);

  if (!plan.counters.empty())
    plan.triggers.push_back(std::make_unique<triggers::CounterTrigger>(plan.counters));
  try {
    return make_bpf_backend(workspace, std::move(plan.triggers));
  } catch (const Error& error) {
    if (choice == BackendChoice::bpf || needs_bpf || !workspace.options.btf_path.empty()) throw;
    std::unique_ptr<Backend> backend = make_perf_backend(workspace, plan.counters);
    workspace.log.notice("{}, so using perf stack copies, which cut deep stacks short; {}",
                         error.what(), error.remedy());
    return backend;
  }
}

}  // namespace

// Runs the one collection loop, on the collection thread. The caller's thread reaches the public
// members under `mutex`, or while that thread is not running.
class Session::Collector {
 public:
  Collector(stacks::Options options, triggers::EventPlan plan, Log& log)
      : sleep_ms(longest_sleep_ms(plan)),
        workspace(
            process::live_system(), std::move(options), plan.events,
            [this](auto change, const auto& process) { backend->on_process(change, process); },
            log),
        backend(choose_backend(workspace, std::move(plan))) {}

  void start() {
    const target::ResolvedTarget& target = workspace.target;
    process::ProcessTable& processes = workspace.processes;
    side_band_.emplace(target, backend->reach(), workspace);
    for (const auto& fds : {side_band_->fds(), backend->fds(), target.exit_fds(), {wake_.get()}}) {
      for (const int fd : fds) watch(fd);
    }
    if (const process::Child* child = target.child()) processes.expect(child->pid());
    // The named processes are read now, so that their first samples have interpreted frames.
    for (const Pid pid : target.options().pids) processes.get(pid);
    workspace.recorder.start(target.title(), std::string(backend->name()));
    backend->start();
    if (!target.options().pids.empty()) {
      for (const Pid pid : target.processes()) processes.get(pid);
    }
    thread_.start(
        "unspool-collect", [this](const std::stop_token& stop) { run(stop); },
        [this] { eventfd_write(finished.get(), 1); });
  }

  void stop() {
    if (!thread_.is_started()) return;
    thread_.request_stop();
    eventfd_write(wake_.get(), 1);
    thread_.join();
  }

  // Throws what ended the collection thread, but only the first time.
  void report_failure() {
    if (thread_.has_failed() && !std::exchange(has_reported_, true)) thread_.check();
  }

  void retire() {
    if (thread_.is_started() || stopped_at == 0 || !backend) return;
    last_kernel_bytes = kernel_bytes();
    side_band_.reset();
    workspace.frame_info.clear();
    // Older kernels take long to remove probes, and the profile need not wait for that.
    retirement_ = std::jthread([ending = std::move(backend)]() mutable { ending.reset(); });
  }

  uint64_t kernel_bytes() const {
    if (!backend) return last_kernel_bytes;
    return backend->kernel_bytes() + (side_band_ ? side_band_->kernel_bytes() : 0);
  }

  bool has_command_exited() const { return has_exited_ && workspace.options.target.is_command(); }

  int sleep_ms;
  // It is made before anything is opened, so that it misses no CPU's arrival.
  target::CpuWatch cpu_watch;
  triggers::Workspace workspace;
  std::unique_ptr<Backend> backend;
  std::optional<MemoryGuard> memory_guard;

  std::mutex mutex;  // Held while records are handled, and so guards all of the above.
  uint64_t stopped_at = 0;
  uint64_t last_kernel_bytes = 0;
  uint64_t restarts = 0;
  UniqueFd finished{eventfd(0, EFD_CLOEXEC)};

 private:
  // The watch is edge-triggered, since the descriptor of a process that has exited stays readable.
  void watch(int fd) {
    epoll_event event{.events = EPOLLIN | EPOLLET};
    if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) != 0 && errno != EEXIST) {
      throw Error::from_errno("can't watch the rings");
    }
  }

  void run(const std::stop_token& stop) {
    // Until this thread has answered a process's first sample with a view, the process's stacks are
    // copied and fill the ring. Without the right to raise its priority, it merely answers later.
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kCollectorNiceness);
    while (!stop.stop_requested()) {
      wait();
      const std::scoped_lock lock(mutex);
      const uint64_t watermark = monotonic_ns() - workspace.options.reorder_ns;
      collect(watermark);
      follow_cpus(watermark);
      if (!has_exited_ && target_watch_.has_exited(watermark)) {
        has_exited_ = true;
        eventfd_write(finished.get(), 1);
      }
    }
    const std::scoped_lock lock(mutex);
    stopped_at = monotonic_ns();
    backend->stop();
    collect(monotonic_ns());
    workspace.recorder.lose_new_samples(false);
    backend->finish(stopped_at);
  }

  // Some runtimes' frames are named from their process's memory, which goes when it exits. So while
  // one is busy its samples are not left waiting, unless they are too few to be worth the wake-ups.
  bool is_racing_exit() const {
    return sleep_ms == kUsualSleepMs &&
           monotonic_ns() < workspace.stack_builder.last_named_from_memory_at() + kSecond;
  }

  void wait() {
    // Records that were held back need no new ones to bring them out.
    const bool is_urgent = !timeline_.empty() || (target_watch_.is_confirming() && !has_exited_);
    int timeout = is_racing_exit() ? kShortSleepMs : sleep_ms;
    if (is_urgent) timeout = static_cast<int>(workspace.options.reorder_ns / kMillisecond);
    if (const uint64_t now = monotonic_ns(); batch_due_ < now + (timeout * kMillisecond)) {
      timeout =
          static_cast<int>((std::max(batch_due_, now) - now + kMillisecond - 1) / kMillisecond);
    }
    std::array<epoll_event, 64> events{};
    epoll_wait(epoll_.get(), events.data(), events.size(), timeout);
  }

  // The caller read the clock for `watermark` before this reads the rings, so they hold every
  // record from before that time.
  void collect(uint64_t watermark) {
    if (memory_guard) memory_guard->check(watermark);
    backend->read(timeline_);
    side_band_->read(timeline_);
    timeline_.dispatch_until(watermark);
    backend->on_batch_end(watermark);
    workspace.published_labels.on_batch_end();
    batch_due_ = backend->next_batch_due();
    workspace.frame_info.trim(watermark);
    if (watermark >= next_sweep_) {
      workspace.processes.sweep();
      next_sweep_ = watermark + kSecond;
    }
  }

  // The kernel announces no CPU that comes back from a suspend, so we have to look.
  void follow_cpus(uint64_t now) {
    if (now < next_cpu_check_) return;
    next_cpu_check_ = now + kSecond;
    const std::vector<uint32_t> cpus = cpu_watch.take_arrivals();
    if (cpus.empty()) return;
    const std::string which = fmt::format("CPU {}", fmt::join(cpus, ", "));
    try {
      side_band_->add_cpus(cpus);
      backend->add_cpus(cpus);
      workspace.log.notice("{} came online, and may lack its first second of samples", which);
    } catch (const Error& error) {
      workspace.log.warn("{} came online, but can't be sampled: {}", which, error.what());
    }
    for (const auto& fds : {side_band_->fds(), backend->fds()}) {
      for (const int fd : fds) watch(fd);
    }
    ++restarts;
  }

  std::optional<perf::SideBand> side_band_;
  stacks::Timeline timeline_;
  UniqueFd epoll_{epoll_create1(EPOLL_CLOEXEC)};
  UniqueFd wake_{eventfd(0, EFD_CLOEXEC)};
  target::TargetWatch target_watch_{workspace.target, workspace.processes};
  bool has_exited_ = false;
  bool has_reported_ = false;
  uint64_t batch_due_ = 0;
  uint64_t next_sweep_ = 0;
  uint64_t next_cpu_check_ = 0;
  Worker thread_;
  std::jthread retirement_;
};

Session::Session(stacks::Options options, triggers::EventPlan plan, Log& log) {
  for (const auto& trigger : plan.triggers) trigger->prepare(options.target.launch);
  collector_ = std::make_unique<Collector>(std::move(options), std::move(plan), log);
}

Session::~Session() { collector_->stop(); }

void Session::limit_memory(MemoryLimits limits) {
  collector_->backend->limit_tables(limits.table_bytes);
  collector_->memory_guard.emplace(std::move(limits), collector_->workspace);
}

MemoryUse Session::memory_use() {
  const std::scoped_lock lock(collector_->mutex);
  const std::optional<MemoryGuard>& guard = collector_->memory_guard;
  return {.kernel_bytes = collector_->kernel_bytes(),
          .copy_bytes = collector_->workspace.recorder.copies().bytes(),
          .is_recording_full = guard && guard->is_recording_full()};
}

void Session::start() {
  collector_->start();
  if (process::Child* held = child()) held->release();
}

int Session::finished_fd() const { return collector_->finished.get(); }

void Session::stop() {
  collector_->stop();
  collector_->report_failure();
}

stacks::Recording Session::take() {
  const std::scoped_lock lock(collector_->mutex);
  const uint64_t now = collector_->stopped_at != 0 ? collector_->stopped_at : monotonic_ns();
  collector_->workspace.recorder.lose_new_samples(false);
  if (collector_->backend) collector_->backend->on_take(now);
  stacks::Recording recording =
      collector_->workspace.recorder.take(now, collector_->has_command_exited());
  collector_->retire();
  return recording;
}

std::vector<stacks::Alarm> Session::take_alarms() {
  const std::scoped_lock lock(collector_->mutex);
  return std::exchange(collector_->workspace.alarms, {});
}

bool Session::has_stopped() const {
  const std::scoped_lock lock(collector_->mutex);
  return collector_->stopped_at != 0;
}

uint64_t Session::kernel_bytes() const { return collector_->kernel_bytes(); }

uint64_t Session::take_restarts() {
  const std::scoped_lock lock(collector_->mutex);
  return std::exchange(collector_->restarts, 0);
}

std::vector<Pid> Session::running_processes() {
  const std::scoped_lock lock(collector_->mutex);
  std::vector<Pid> pids = collector_->workspace.processes.running_pids();
  std::ranges::sort(pids);
  return pids;
}

process::Child* Session::child() { return collector_->workspace.target.child(); }

}  // namespace unspool::capture
