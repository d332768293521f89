#include <gtest/gtest.h>

#include <map>
#include <random>

#include "triggers/waits/path/path_profile.h"

namespace unspool::triggers {
namespace {

constexpr Pid kProcess = 1;
constexpr uint64_t kStart = 1000;

// One step of a thread: it waits for another step or sleeps, and then computes.
struct Step {
  Pid tid = 0;
  uint64_t work = 0;
  int awaited = -1;  // The index of an earlier step of another thread, which must end first.
  uint64_t sleep = 0;
};

// Runs steps on as many CPUs as there are threads, and writes down their waits.
struct Simulation {
  explicit Simulation(const std::vector<Step>& steps) {
    std::map<Pid, uint64_t> clocks;
    std::map<Pid, uint64_t> run_starts;
    for (const Step& step : steps) {
      uint64_t& clock = clocks.try_emplace(step.tid, kStart).first->second;
      PastWait wait{.previous_start = run_starts[step.tid], .since = clock, .pid = kProcess};
      if (step.awaited >= 0 && ends.at(step.awaited) > clock) {
        wait.waker = runs.at(step.awaited);
        clock = ends.at(step.awaited);
      } else if (step.awaited < 0) {
        clock += step.sleep;
      }
      if (clock != wait.since) {
        wait.woken = run_starts[step.tid] = clock;
        wait.run = {clock, step.tid, step.tid};
        waits.push_back(wait);
      }
      runs.push_back({run_starts[step.tid], step.tid, step.tid});
      ends.push_back(clock += step.work);
    }
  }

  std::vector<Leg> path(History& history) const {
    std::vector<Leg> legs;
    history.follow(kProcess, runs.back(), kStart, ends.back(),
                   [&](const Leg& leg) { legs.push_back(leg); });
    return legs;
  }

  std::vector<PastWait> waits;
  std::vector<abi::run_id> runs;  // These two are by step.
  std::vector<uint64_t> ends;
};

std::vector<Step> random_steps(uint32_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Step> steps;
  for (size_t i = 0; i < 40; ++i) {
    // Large times leave no two chains of the same length.
    Step step{static_cast<Pid>(1 + (random() % 4)), 1000 + (random() % 1'000'000'000)};
    const size_t other = i > 0 ? i - 1 - (random() % std::min<size_t>(i, 4)) : 0;
    if (i > 0 && steps[other].tid != step.tid) {
      step.awaited = static_cast<int>(other);
    } else if (random() % 2 == 0) {
      step.sleep = random() % 1'000'000'000;
    }
    steps.push_back(step);
  }
  return steps;
}

void expect_no_gap(const std::vector<Leg>& legs, uint64_t end) {
  for (const Leg& leg : legs) EXPECT_EQ(leg.until, std::exchange(end, leg.since));
  EXPECT_EQ(end, kStart);
}

TEST(CriticalPath, HoldsExactlyTheStepsThatWouldShortenTheRun) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const std::vector<Step> steps = random_steps(seed);
    const Simulation run(steps);
    History history;
    for (const PastWait& wait : run.waits) history.add(wait);
    const std::vector<Leg> legs = run.path(history);
    expect_no_gap(legs, run.ends.back());
    for (size_t i = 0; i < steps.size(); ++i) {
      std::vector<Step> faster = steps;
      faster[i].work -= 1;
      const bool is_shown = std::ranges::any_of(legs, [&](const Leg& leg) {
        return leg.kind == Leg::Kind::running && leg.tid == steps[i].tid &&
               leg.since < run.ends[i] && run.ends[i] <= leg.until;
      });
      ASSERT_EQ(is_shown, Simulation(faster).ends.back() < run.ends.back()) << seed << ' ' << i;
    }
  }
}

TEST(CriticalPath, LeavesALocksHolderWhereTheWaitBegan) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    Simulation run(random_steps(seed));
    History history;
    for (PastWait& wait : run.waits) {
      wait.role = WaitRole::lock;
      history.add(wait);
    }
    const std::vector<Leg> legs = run.path(history);
    expect_no_gap(legs, run.ends.back());
    // When every wait is for a lock, the last thread is off the path exactly while it waits.
    const Pid last = run.runs.back().tid;
    uint64_t waited = 0;
    uint64_t elsewhere = 0;
    for (const PastWait& wait : run.waits) {
      if (wait.run.tid == last && wait.waker.task != 0) waited += wait.woken - wait.since;
    }
    for (const Leg& leg : legs) {
      ASSERT_NE(leg.kind, Leg::Kind::lost) << seed;
      if (leg.tid != last) elsewhere += leg.until - leg.since;
    }
    ASSERT_EQ(elsewhere, waited) << seed;
  }
}

// The watchdog wakes the last thread, which then takes over the worker's job.
TEST(CriticalPath, PassesFromAWatchdogToTheThreadThatWasWorking) {
  constexpr Pid kWorker = 1;
  constexpr Pid kWatchdog = 2;
  constexpr Pid kSuccessor = 3;
  for (const uint64_t work : {4000, 9000}) {
    Simulation run({{.tid = kWorker, .work = work},
                    {.tid = kWorker, .work = 1, .sleep = 50'000},
                    {.tid = kWatchdog, .work = 10, .sleep = 5000},
                    {.tid = kSuccessor, .work = 7000, .awaited = 2}});
    History history;
    for (PastWait& wait : run.waits) {
      if (wait.run.tid == kWatchdog) wait.role = WaitRole::watch;
      history.add(wait);
    }
    const std::vector<Leg> legs = run.path(history);
    expect_no_gap(legs, run.ends.back());
    std::map<Pid, uint64_t> times;
    for (const Leg& leg : legs) times[leg.tid] += leg.until - leg.since;
    const uint64_t worked = std::min<uint64_t>(work, 5000);
    EXPECT_EQ(times, (std::map<Pid, uint64_t>{
                         {kWorker, worked}, {kWatchdog, 5010 - worked}, {kSuccessor, 7000}}));
  }
}

TEST(CriticalPath, EndsWithAMarkWhereARecordIsMissing) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const Simulation run(random_steps(seed));
    History whole;
    History holed;
    const PastWait& lost = run.waits.at(seed % run.waits.size());
    for (const PastWait& wait : run.waits) {
      whole.add(wait);
      if (&wait != &lost) holed.add(wait);
    }
    const std::vector<Leg> truth = run.path(whole);
    const std::vector<Leg> legs = run.path(holed);
    expect_no_gap(legs, run.ends.back());
    const bool was_needed = std::ranges::any_of(truth, [&](const Leg& leg) {
      return leg.tid == lost.run.tid && leg.since == lost.run.start;
    });
    ASSERT_EQ(legs.back().kind == Leg::Kind::lost, was_needed) << seed;
    for (size_t i = 0; i + 1 < legs.size(); ++i) EXPECT_EQ(legs[i].tid, truth.at(i).tid);
  }
}

TEST(CriticalPath, MarksWhatItHasForgotten) {
  const Simulation run(random_steps(1));
  History history;
  for (const PastWait& wait : run.waits) history.add(wait);
  history.forget_before(run.ends.back() / 2);
  const std::vector<Leg> legs = run.path(history);
  expect_no_gap(legs, run.ends.back());
  EXPECT_EQ(legs.back().kind, Leg::Kind::forgotten);
  EXPECT_EQ(legs.back().until, run.ends.back() / 2);
}

// Half of the time is in runs that are a tenth of a tick long, and half in runs of ten ticks.
TEST(PathProfile, GivesShortRunsTheirShare) {
  const stacks::Stack brief;
  const stacks::Stack lengthy;
  std::deque<Tick> ticks;
  std::vector<Leg> legs;
  for (uint64_t round = 0; round < 100; ++round) {
    const uint64_t start = round * 1'000'000;
    for (uint64_t i = 0; i < 100; ++i) {
      legs.push_back({.since = start + (i * 1000), .until = start + (i * 1000) + 100, .tid = 1});
      if (i % 10 == 0) ticks.push_back({legs.back().since, &brief, 1});
    }
    legs.push_back({.since = start + 500'000, .until = start + 510'000, .tid = 1});
    for (uint64_t i = 0; i < 10; ++i) ticks.push_back({start + 500'000 + (i * 1000), &lengthy, 1});
  }
  PathProfile profile(ticks, 1000);
  for (const Leg& leg : legs) profile.add(leg);
  std::map<const stacks::Stack*, uint64_t> totals;
  for (const PathSample& sample : std::move(profile).finish()) totals[sample.stack] += sample.value;
  EXPECT_EQ(totals[&brief], 1'000'000);
  EXPECT_EQ(totals[&lengthy], 1'000'000);
}

TEST(PathProfile, TimeWithoutTicksInflatesNoOtherStack) {
  const stacks::Stack loading;
  const stacks::Stack working;
  const stacks::Stack exiting;
  std::deque<Tick> ticks = {{50'000, &loading, 1}};
  for (uint64_t time = 51'000; time <= 150'000; time += 1000) ticks.push_back({time, &working, 1});
  PathProfile profile(ticks, 1000);
  profile.add({.since = 200'000, .until = 230'000, .tid = 1, .next_stack = &exiting});
  profile.add({.since = 0, .until = 150'500, .tid = 1});
  std::map<const stacks::Stack*, uint64_t> totals;
  for (const PathSample& sample : std::move(profile).finish()) totals[sample.stack] += sample.value;
  EXPECT_EQ(totals[&loading], 50'000);
  EXPECT_EQ(totals[&working], 100'500);
  EXPECT_EQ(totals[&exiting], 30'000);
}

}  // namespace
}  // namespace unspool::triggers
