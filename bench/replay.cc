// replay PID: records the rings for a few seconds of a busy process, then feeds their contents
// through user space again and again, and prints how many samples a second one core sustains.
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "capture/backend.h"
#include "triggers/counter_trigger.h"
#include "triggers/event_plan.h"

using namespace unspool;
using namespace unspool::triggers;

int main(int argc, char** argv) try {
  Log log;
  stacks::Options options;
  options.target.pids = {static_cast<Pid>(parse_count(argc > 1 ? argv[1] : "", 1, INT32_MAX))};
  EventPlan plan = plan_events({.frequency = 9999}, {}, options, log);
  Workspace workspace(process::live_system(), options, plan.events, [](auto, const auto&) {}, log);
  plan.triggers.push_back(std::make_unique<CounterTrigger>(plan.counters));
  const auto backend = capture::make_bpf_backend(workspace, std::move(plan.triggers));

  // The first second loads the tables. After it, records are only gathered.
  stacks::Timeline recorded;
  backend->start();
  for (int tick = 0; tick < 300; ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    backend->read(recorded);
    if (tick >= 100) continue;
    recorded.dispatch_until(UINT64_MAX);
    backend->on_batch_end(monotonic_ns());
  }
  backend->stop();
  workspace.recorder.take(0);

  uint64_t samples = 0;
  size_t distinct = 0;
  const uint64_t started = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  for (int round = 0; round < 30; ++round) {
    stacks::Timeline(recorded).dispatch_until(UINT64_MAX);
    // Taking it also means that each round meets its stacks for the first time.
    const stacks::Recording recording = workspace.recorder.take(0);
    samples += recording.profile.quality.taken;
    distinct = recording.profile.stacks.size();
  }
  const uint64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - started;
  fmt::print("{} {} {}\n", samples * kSecond / spent, samples / 30, distinct);
} catch (const Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
