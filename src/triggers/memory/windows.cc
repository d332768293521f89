#include "triggers/memory/windows.h"

#include <bpf/bpf.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "perf/perf_event.h"

namespace unspool::triggers {
namespace {

constexpr std::array kMeters{"meter_for_blocks", "meter_for_mappings"};  // By channel.
constexpr uint64_t kMostBudgets = 16384;
// The kernel does part of the work of an opening on other threads, so none counts for less.
constexpr uint64_t kLeastOpeningCost = kMillisecond;
// A process that is busy when its breakpoints go in is metered, and spends its budget, within this.
constexpr uint64_t kBusyStay = 200 * kMillisecond;

// Hits may take 3% of a process's time for blocks, and 1% for mappings. The rest
// of the tenth that we promise is for changing its code, and for the timer.
uint32_t charge_for(abi::breakpoint_channel channel, uint64_t hit_cost) {
  return std::clamp(hit_cost, kMicrosecond / 2, kMillisecond) *
         (channel == abi::CHANNEL_BLOCKS ? 33 : 100);
}

// A timer that the kernel throttled would miss some of the process's work.
uint64_t choose_tick_period() {
  const int64_t most_hz =
      try_read_number("/proc/sys/kernel/perf_event_max_sample_rate").value_or(1000);
  return std::max(100 * kMicrosecond, 2 * kSecond / std::max<int64_t>(most_hz, 1));
}

}  // namespace

Windows::Windows(kernel::BpfObject& bpf, AllocatorProbes& probes, Listener& listener, Log& log)
    : bpf_(bpf),
      probes_(probes),
      listener_(listener),
      log_(log),
      tick_period_(choose_tick_period()) {
  for (const char* program : kMeters) bpf.enable(program);
  bpf.set_max_entries("budgets", kMostBudgets);
}

abi::breakpoint_budget Windows::budget_of(ChannelId channel) const {
  const uint32_t key = abi::budget_key(channel.first, channel.second);
  abi::breakpoint_budget budget{};
  bpf_map_lookup_elem(bpf_.map_fd("budgets"), &key, &budget);
  return budget;
}

void Windows::set_budget(ChannelId channel, const abi::breakpoint_budget& budget) const {
  const uint32_t key = abi::budget_key(channel.first, channel.second);
  bpf_map_update_elem(bpf_.map_fd("budgets"), &key, &budget, BPF_ANY);
}

// Each thread has a timer of its own, so that no other process is interrupted.
void Windows::begin_metering(ChannelId channel, Window& window, uint64_t most_debt) {
  perf_event_attr attr = perf::new_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
  attr.sample_period = tick_period_;
  attr.disabled = 1;
  for (const Pid tid : process::threads_of(channel.first)) {
    try {
      UniqueFd timer = perf::open_perf_event(attr, static_cast<int>(tid), -1, "a progress timer");
      bpf_.attach_perf_event(kMeters[channel.second], timer.get());
      window.timers.push_back(std::move(timer));
    } catch (const Error& error) {
      if (error.error_number() == ESRCH) continue;
      log_.warn("a busy process's memory may be overestimated: {}", error.what());
      break;
    }
  }
  for (const UniqueFd& timer : window.timers) ioctl(timer.get(), PERF_EVENT_IOC_ENABLE, 0);
  probes_.set_open(channel.first, channel.second, true);
  window.metered_at = monotonic_ns();
  // The first time is at half price, so that a short burst is counted exactly.
  const uint64_t hit_cost = window.progress.hit_cost() / (window.progress.is_known() ? 1 : 2);
  set_budget(channel, {.paid_until = std::min<uint64_t>(budget_of(channel).paid_until,
                                                        window.metered_at + most_debt),
                       .charge = charge_for(channel.second, hit_cost),
                       .origin = abi::FROM_METERED_BREAKPOINT});
}

void Windows::end_metering(ChannelId channel, Window& window) const {
  if (window.timers.empty()) return;
  for (const UniqueFd& timer : window.timers) ioctl(timer.get(), PERF_EVENT_IOC_DISABLE, 0);
  probes_.close(std::exchange(window.timers, {}));
  window.progress.add(budget_of(channel), tick_period_);
}

void Windows::on_budget_spent(ChannelId channel, bool is_shut) {
  Window& window = windows_[channel];
  // Several threads may report one spending.
  if (window.opens_at != 0 || budget_of(channel).is_spent == 0) return;
  end_metering(channel, window);
  const uint64_t now = monotonic_ns();
  const bool can_rest = is_shut && window.progress.is_known();
  if (!can_rest || now > window.metered_at + kBusyStay) window.is_onset = true;
  settle_onset(channel, window, !window.is_onset);
  // A process that has only now become busy is metered first, or its rest could not be scaled.
  if (!can_rest) {
    listener_.on_rested(channel, {});
    return begin_metering(channel, window, 0);
  }
  probes_.set_open(channel.first, channel.second, false);
  window.cpu_when_shut = window.cpu_latest = process::cpu_time_of(channel.first);
  // A fixed rest would find a loop of that period always at the same place.
  window.opens_at = std::max(now, uint64_t{budget_of(channel).paid_until}) +
                    std::uniform_int_distribution<uint64_t>(0, BUDGET_CREDIT / 4)(random_);
  listener_.on_shut(channel);
}

void Windows::end_rest(ChannelId channel, Window& window) {
  window.cpu_latest = std::max(window.cpu_latest, process::cpu_time_of(channel.first));
  const uint64_t cpu_ns =
      window.cpu_latest - window.cpu_when_shut + std::exchange(window.cpu_inherited, 0);
  if (std::exchange(window.is_onset, false)) {
    window.unsettled = {cpu_ns, window.progress.unseen_in(cpu_ns)};
    listener_.on_onset_rested(channel);
  } else {
    listener_.on_rested(channel, window.progress.unseen_in(cpu_ns));
  }
  window.opens_at = 0;
  window.has_rested = true;
}

// If the busy spell has ended, its onset is all that was seen of it, and so must stand for it.
void Windows::settle_onset(ChannelId channel, Window& window, bool is_still_busy) {
  const std::optional<OnsetRest> rest = std::exchange(window.unsettled, std::nullopt);
  if (!rest) return;
  if (is_still_busy) window.cpu_inherited = rest->cpu_ns;
  listener_.on_onset_settled(channel, is_still_busy ? Unseen() : rest->unseen);
}

void Windows::forget(Pid pid) {
  for (const abi::breakpoint_channel kind : {abi::CHANNEL_BLOCKS, abi::CHANNEL_MAPPINGS}) {
    auto entry = windows_.extract({pid, kind});
    if (!entry) continue;
    if (entry.mapped().opens_at != 0) end_rest(entry.key(), entry.mapped());
    settle_onset(entry.key(), entry.mapped(), false);
    if (entry.mapped().has_rested && entry.mapped().progress.is_drowned_out()) {
      log_.warn(
          "a process allocates so often that its totals may be far off, all in the same "
          "proportion: --alloc-interval 4K counts every call, and slows it greatly");
    }
    probes_.close(std::move(entry.mapped().timers));
    set_budget(entry.key(), {.charge = FIRST_CHARGE, .origin = abi::FROM_BREAKPOINT});
  }
}

void Windows::on_batch_end() {
  const uint64_t now = monotonic_ns();
  auto first_due = windows_.end();
  for (auto entry = windows_.begin(); entry != windows_.end(); ++entry) {
    auto& [channel, window] = *entry;
    if (!window.timers.empty() && budget_of(channel).origin != abi::FROM_METERED_BREAKPOINT) {
      end_metering(channel, window);
      // The breakpoints stay in, at what they have been found to cost. Should this overwrite the
      // kernel's note that the budget is spent, the next hit makes that note again.
      abi::breakpoint_budget budget = budget_of(channel);
      budget.charge = charge_for(channel.second, window.progress.hit_cost());
      set_budget(channel, budget);
    }
    if (now > window.metered_at + kBusyStay) settle_onset(channel, window, false);
    if (window.opens_at == 0) continue;
    // A process that has exited has no clock to read.
    window.cpu_latest = std::max(window.cpu_latest, process::cpu_time_of(channel.first));
    // The hits that came while the breakpoints were being taken out must be paid for too.
    if (now >= window.opens_at) {
      window.opens_at = std::max(window.opens_at, uint64_t{budget_of(channel).paid_until});
    }
    if (first_due == windows_.end() || window.opens_at < first_due->second.opens_at) {
      first_due = entry;
    }
  }
  if (first_due == windows_.end() || now < std::max(first_due->second.opens_at, openings_.due())) {
    return;
  }
  reopen(first_due->first, first_due->second);
}

// The kernel can keep us waiting for half a second here. The process is still resting meanwhile, so
// its rest ends only when the breakpoints are in.
void Windows::reopen(ChannelId channel, Window& window) {
  const uint64_t start = monotonic_ns();
  const uint64_t cpu_at_start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  // The hits that come while the breakpoints go in must be paid for, but not with all of the
  // credit, or none would be left to meter.
  begin_metering(channel, window, BUDGET_CREDIT / 4);
  end_rest(channel, window);
  // Waiting only holds up the records. At full price, one long wait would keep every process's
  // breakpoints out for half a minute.
  const uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start;
  openings_.charge(start, std::max({kLeastOpeningCost, cpu, (monotonic_ns() - start) / 10}));
}

uint64_t Windows::due() const {
  const uint64_t now = monotonic_ns();
  uint64_t due = UINT64_MAX;
  for (const auto& [channel, window] : windows_) {
    if (window.opens_at != 0) due = std::min(due, std::max(window.opens_at, openings_.due()));
    if (!window.timers.empty() && now < window.metered_at + kBusyStay) {
      due = std::min(due, now + (10 * kMillisecond));
    }
  }
  return due;
}

void Windows::finish() {
  while (!windows_.empty()) forget(windows_.begin()->first.first);
}

}  // namespace unspool::triggers
