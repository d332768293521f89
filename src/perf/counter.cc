#include "perf/counter.h"

#include <absl/strings/numbers.h>

#include <array>
#include <string_view>

#include "perf/perf_event.h"
#include "stacks/recorder.h"

namespace unspool::perf {
namespace {

struct NamedCounter {
  std::string_view name;
  uint32_t type;
  uint64_t config;
};

constexpr NamedCounter cache(std::string_view name, uint64_t which, uint64_t operation,
                             bool misses) {
  return {name, PERF_TYPE_HW_CACHE, which | (operation << 8) | (uint64_t{misses} << 16)};
}

constexpr uint32_t kHardware = PERF_TYPE_HARDWARE;
constexpr uint32_t kSoftware = PERF_TYPE_SOFTWARE;
constexpr uint64_t kRead = PERF_COUNT_HW_CACHE_OP_READ;
constexpr uint64_t kWrite = PERF_COUNT_HW_CACHE_OP_WRITE;

constexpr auto kCounters = std::to_array<NamedCounter>({
    {"cpu-clock", kSoftware, PERF_COUNT_SW_CPU_CLOCK},
    // Per-CPU events have no task clock, but while a task runs, the CPU clock advances just as its
    // task clock would.
    {"task-clock", kSoftware, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS},
    {"faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", kSoftware, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cs", kSoftware, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", kSoftware, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"migrations", kSoftware, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"alignment-faults", kSoftware, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", kSoftware, PERF_COUNT_SW_EMULATION_FAULTS},
    {"cycles", kHardware, PERF_COUNT_HW_CPU_CYCLES},
    {"cpu-cycles", kHardware, PERF_COUNT_HW_CPU_CYCLES},
    {"ref-cycles", kHardware, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"bus-cycles", kHardware, PERF_COUNT_HW_BUS_CYCLES},
    {"instructions", kHardware, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", kHardware, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", kHardware, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", kHardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-instructions", kHardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", kHardware, PERF_COUNT_HW_BRANCH_MISSES},
    {"stalled-cycles-frontend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    cache("L1-dcache-loads", PERF_COUNT_HW_CACHE_L1D, kRead, false),
    cache("L1-dcache-load-misses", PERF_COUNT_HW_CACHE_L1D, kRead, true),
    cache("L1-dcache-stores", PERF_COUNT_HW_CACHE_L1D, kWrite, false),
    cache("L1-icache-load-misses", PERF_COUNT_HW_CACHE_L1I, kRead, true),
    cache("LLC-loads", PERF_COUNT_HW_CACHE_LL, kRead, false),
    cache("LLC-load-misses", PERF_COUNT_HW_CACHE_LL, kRead, true),
    cache("LLC-stores", PERF_COUNT_HW_CACHE_LL, kWrite, false),
    cache("LLC-store-misses", PERF_COUNT_HW_CACHE_LL, kWrite, true),
    cache("dTLB-loads", PERF_COUNT_HW_CACHE_DTLB, kRead, false),
    cache("dTLB-load-misses", PERF_COUNT_HW_CACHE_DTLB, kRead, true),
    cache("iTLB-load-misses", PERF_COUNT_HW_CACHE_ITLB, kRead, true),
});

}  // namespace

perf_event_attr Counter::attributes(bool include_idle) const {
  perf_event_attr attr = new_perf_attr(type, config);
  attr.freq = period == 0;
  attr.sample_period = period != 0 ? period : frequency;
  // Some PMUs refuse an event that asks for any exclusion.
  attr.exclude_idle = is_clock() && !include_idle;
  return attr;
}

std::optional<Counter> find_counter(const std::string& name) {
  for (const NamedCounter& counter : kCounters) {
    if (counter.name == name) return Counter{name, counter.type, counter.config};
  }
  uint64_t code = 0;
  if (name.starts_with('r') && absl::SimpleHexAtoi(name.substr(1), &code)) {
    return Counter{name, PERF_TYPE_RAW, code};
  }
  return std::nullopt;
}

std::vector<std::string> counter_names() {
  std::vector<std::string> names;
  names.reserve(kCounters.size());
  for (const NamedCounter& counter : kCounters) names.emplace_back(counter.name);
  return names;
}

void record_counter_sample(const Counter& counter, const stacks::Stack& stack,
                           stacks::Occurrence occurrence, stacks::Recorder& recorder) {
  if (occurrence.count > 1) occurrence.missed = occurrence.count - 1;
  for (const Counter::Use& use : counter.uses) {
    const auto value =
        static_cast<int64_t>(use.counts_samples ? occurrence.count : occurrence.value);
    if (use.take) {
      use.take(stack, occurrence, &use != &counter.uses.front());
    } else if (&use == &counter.uses.front()) {
      recorder.add(stack, occurrence, use.event, value);
    } else {
      recorder.add_uncounted(stack, occurrence, use.event, value);
    }
  }
}

}  // namespace unspool::perf
