#include "capture/session.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "capture/backend.h"
#include "capture/counter_trigger.h"
#include "capture/side_band.h"
#include "runtimes/jit/managed.h"

namespace unspool::capture {
namespace {

constexpr int kCollectorNiceness = -10;

// Waking for next to nothing would be a fifth of what continuous profiling costs.
int longest_sleep_ms(const Plan& plan) {
  const auto is_slow = [](const Counter& counter) {
    return counter.is_clock() && counter.period >= 50 * kMillisecond;
  };
  return plan.triggers.empty() && std::ranges::all_of(plan.counters, is_slow) ? 500 : 100;
}

std::unique_ptr<Backend> choose_backend(Workspace& workspace, Plan plan) {
  const BackendChoice choice = workspace.options.backend;
  const bool needs_bpf = !plan.triggers.empty();
  if (choice == BackendChoice::perf && needs_bpf) {
    throw Error(ErrorKind::usage, "the perf back end can sample only cpu and perf events")
        .with_remedy("drop --backend perf");
  }
  if (choice == BackendChoice::perf) return make_perf_backend(workspace, std::move(plan.counters));

  if (!plan.counters.empty())
    plan.triggers.push_back(std::make_unique<CounterTrigger>(plan.counters));
  try {
    return make_bpf_backend(workspace, std::move(plan.triggers));
  } catch (const Error& error) {
    if (choice == BackendChoice::bpf || needs_bpf || !workspace.options.btf_path.empty()) throw;
    std::unique_ptr<Backend> backend = make_perf_backend(workspace, std::move(plan.counters));
    workspace.log.notice("{}, so using perf stack copies, which cut deep stacks short; {}",
                         error.what(), error.remedy());
    return backend;
  }
}

}  // namespace

// Runs the one collection loop.
class Session::Collector {
 public:
  Collector(Options options, Plan plan, Log& log)
      : sleep_ms(longest_sleep_ms(plan)),
        workspace(
            std::move(options), plan.events,
            [this](auto change, const auto& process) { backend->on_process(change, process); },
            log),
        backend(choose_backend(workspace, std::move(plan))) {}

  void start() {
    const Scope& scope = workspace.scope;
    process::ProcessTable& processes = workspace.processes;
    side_band_.emplace(scope, backend->reach(), processes, workspace.log);
    for (const int fd : side_band_->fds()) watch(fd, kRecords);
    for (const int fd : backend->fds()) watch(fd, kRecords);
    for (const int fd : scope.exit_fds()) watch(fd, kExit);
    watch(wake_.get(), kRecords);
    if (const process::Child* child = scope.child()) processes.expect(child->pid());
    // So that their first samples have interpreted frames.
    for (const Pid pid : scope.target().pids) processes.get(pid);
    workspace.recorder.start(scope.title(), std::string(backend->name()));
    backend->start();
    if (!scope.target().pids.empty()) {
      for (const Pid pid : scope.processes()) processes.get(pid);
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void stop() {
    if (!thread_.joinable()) return;
    thread_.request_stop();
    eventfd_write(wake_.get(), 1);
    thread_.join();
  }

  void retire() {
    if (thread_.joinable() || stopped_at == 0 || !backend) return;
    last_kernel_bytes = backend->kernel_bytes();
    side_band_.reset();
    workspace.frame_info.clear();
    // Older kernels take long to remove probes, and the profile need not wait for that.
    retirement_ = std::jthread([ending = std::move(backend)]() mutable { ending.reset(); });
  }

  int sleep_ms;
  Workspace workspace;
  std::unique_ptr<Backend> backend;

  std::mutex mutex;  // Held while records are handled, and so guards all of the above.
  uint64_t stopped_at = 0;
  uint64_t last_kernel_bytes = 0;
  std::exception_ptr failure;
  UniqueFd finished{eventfd(0, EFD_CLOEXEC)};

 private:
  enum Reason : uint8_t { kRecords, kExit };

  // Edge-triggered, since the events of a thread that has exited stay readable for good.
  void watch(int fd, Reason reason) {
    epoll_event event{.events = EPOLLIN | (reason == kExit ? EPOLLONESHOT : EPOLLET),
                      .data = {.u32 = reason}};
    if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) != 0) {
      throw Error::from_errno("can't watch the rings");
    }
    if (reason == kExit) ++running_;
  }

  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "unspool-collect");
    // Until this thread answers a process's first sample, its others are copied and fill the ring.
    // Without the right to do this it merely answers later.
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kCollectorNiceness);
    try {
      while (!stop.stop_requested()) {
        wait();
        const std::scoped_lock lock(mutex);
        collect(monotonic_ns() - workspace.options.reorder_ns);
      }
      const std::scoped_lock lock(mutex);
      stopped_at = monotonic_ns();
      backend->stop();
      collect(monotonic_ns());
      backend->finish(stopped_at);
    } catch (const std::exception&) {
      failure = std::current_exception();
      eventfd_write(finished.get(), 1);
    }
  }

  void wait() {
    // Records that were held back need no new ones to bring them out.
    const int timeout = timeline_.empty()
                            ? sleep_ms
                            : static_cast<int>(workspace.options.reorder_ns / kMillisecond);
    std::array<epoll_event, 64> events{};
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout);
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      if (event.data.u32 == kExit && --running_ == 0) eventfd_write(finished.get(), 1);
    }
  }

  // Everything before `watermark` is in the rings by now, as it was read before they are.
  void collect(uint64_t watermark) {
    backend->read(timeline_);
    side_band_->read(timeline_);
    timeline_.dispatch_until(watermark);
    backend->on_batch_end(watermark);
    workspace.frame_info.trim(watermark);
    if (watermark >= next_sweep_) {
      workspace.processes.sweep();
      next_sweep_ = watermark + kSecond;
    }
  }

  std::optional<SideBand> side_band_;
  Timeline timeline_;
  UniqueFd epoll_{epoll_create1(EPOLL_CLOEXEC)};
  UniqueFd wake_{eventfd(0, EFD_CLOEXEC)};
  size_t running_ = 0;  // Of the processes whose exit ends the session.
  uint64_t next_sweep_ = 0;
  std::jthread thread_;
  std::jthread retirement_;
};

Session::Session(Options options, Plan plan, Log& log) {
  if (options.target.is_command() && options.jit_setup) {
    runtimes::prepare_managed_runtime(options.target.launch, log);
  }
  collector_ = std::make_unique<Collector>(std::move(options), std::move(plan), log);
}

Session::~Session() { collector_->stop(); }

void Session::start() {
  collector_->start();
  if (process::Child* held = child()) held->release();
}

int Session::finished_fd() const { return collector_->finished.get(); }

void Session::stop() {
  collector_->stop();
  if (collector_->failure) std::rethrow_exception(std::exchange(collector_->failure, nullptr));
}

Recording Session::take() {
  const std::scoped_lock lock(collector_->mutex);
  const uint64_t now = collector_->stopped_at != 0 ? collector_->stopped_at : monotonic_ns();
  if (collector_->backend) collector_->backend->on_take(now);
  Recording recording = collector_->workspace.recorder.take(now);
  collector_->retire();
  return recording;
}

uint64_t Session::kernel_bytes() const {
  return collector_->backend ? collector_->backend->kernel_bytes() : collector_->last_kernel_bytes;
}

process::Child* Session::child() { return collector_->workspace.scope.child(); }

}  // namespace unspool::capture
