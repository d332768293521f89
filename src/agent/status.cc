#include "agent/status.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "base/folders.h"

namespace unspool::agent {
namespace {

// Every label value here is one of our own words, and so needs no escaping.
class Metrics {
 public:
  Metrics& family(std::string_view name, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;
  template <class Number>
  Metrics& add(Number value, Labels labels = {}) {
    std::string list;
    for (const auto& [key, text] : labels)
      list += fmt::format("{}{}=\"{}\"", list.empty() ? '{' : ',', key, text);
    text_ += fmt::format("{}{}{} {}\n", name_, list, list.empty() ? "" : "}", value);
    return *this;
  }

  std::string take() { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

void add_sampling(Metrics& metrics, const Status& status) {
  const profile::Quality& samples = status.samples;
  uint64_t truncated = 0;
  metrics.family("unspool_truncated_samples_total", "Samples whose stacks are not whole.");
  for (const auto& [reason, count] : samples.truncated) {
    metrics.add(count, {{"reason", reason}});
    truncated += count;
  }
  metrics.family("unspool_samples_total", "Samples taken.")
      .add(samples.complete, {{"result", "complete"}})
      .add(truncated, {{"result", "truncated"}})
      .add(samples.no_user_stack, {{"result", "no_user_stack"}})
      .add(samples.lost, {{"result", "lost"}});
  metrics.family("unspool_missed_samples_total", "Ticks that were given a neighbour's stack.")
      .add(samples.missed);
  metrics.family("unspool_excluded_samples_total", "Samples left out by --include and --exclude.")
      .add(status.excluded);
  metrics.family("unspool_profiles_total", "Intervals that have ended, or dumps.")
      .add(status.profiles);
  metrics.family("unspool_skipped_dumps_total", "Times that --when held too soon after a dump.")
      .add(status.skipped_dumps);
  metrics.family("unspool_restarts_total", "Times that sampling began on newly online CPUs.")
      .add(status.restarts);
  metrics.family("unspool_paused", "Whether the kill switch is on.").add(int{status.is_paused});
}

void add_delivery(Metrics& metrics, const Status& status) {
  metrics.family("unspool_delivered_samples_total", "Samples that a sink has accepted.");
  for (const auto& stats : status.deliveries) metrics.add(stats.delivered, {{"sink", stats.sink}});
  metrics.family("unspool_dropped_samples_total", "Samples that will never reach a sink.");
  for (const DeliveryStats& stats : status.deliveries) {
    metrics.add(stats.overflowed, {{"sink", stats.sink}, {"reason", "queue_full"}})
        .add(stats.refused, {{"sink", stats.sink}, {"reason", "refused"}})
        .add(stats.damaged, {{"sink", stats.sink}, {"reason", "damaged"}});
  }
  metrics.family("unspool_queued_samples", "Samples that wait for a sink.");
  for (const auto& stats : status.deliveries) metrics.add(stats.waiting, {{"sink", stats.sink}});
  metrics.family("unspool_queued_bytes", "What they take, in memory and in the spool.");
  for (const auto& stats : status.deliveries)
    metrics.add(stats.waiting_bytes, {{"sink", stats.sink}});
  metrics.family("unspool_requests_total", "Tries at sending.");
  for (const DeliveryStats& stats : status.deliveries) {
    const uint64_t* count = stats.requests.data();
    for (const char* outcome : {"accepted", "failed", "too_large", "refused"}) {
      metrics.add(*count++, {{"sink", stats.sink}, {"outcome", outcome}});
    }
  }
  metrics.family("unspool_symbol_objects_total", "Objects whose symbols were uploaded or stored.");
  for (const ShippingStats& stats : status.shipments) {
    metrics.add(stats.shipped, {{"destination", stats.destination}, {"outcome", "accepted"}})
        .add(stats.failed, {{"destination", stats.destination}, {"outcome", "failed"}});
  }
}

void add_costs(Metrics& metrics, const Status& status) {
  metrics.family("unspool_memory_bytes", "Memory that counts against the budget.")
      .add(status.own_bytes, {{"kind", "anonymous"}})
      .add(status.kernel_bytes, {{"kind", "bpf"}});
  metrics.family("unspool_memory_budget_bytes", "--memory.").add(status.budget_bytes);
  metrics.family("unspool_symbol_files", "Files held open for their symbols.")
      .add(status.files_held);
  metrics.family("process_cpu_seconds_total", "CPU time of the agent's own threads.")
      .add(static_cast<double>(clock_ns(CLOCK_PROCESS_CPUTIME_ID)) / kSecond);
  metrics.family("process_open_fds", "Open descriptors.").add(names_in("/proc/self/fd").size());
}

// A sink that is down leaves us healthy: a restart would only lose its queue.
net::HttpResponse health(const Status& status) {
  std::string text = status.is_stuck ? "stuck\n" : status.is_paused ? "paused\n" : "ok\n";
  for (const DeliveryStats& stats : status.deliveries) {
    text += fmt::format("{}: {}\n", stats.sink, stats.problem.empty() ? "ok" : "failing");
  }
  return {.status = status.is_stuck ? 503 : 200, .body = text};
}

}  // namespace

net::HttpResponse status_page(const std::string& path, const Status& status) {
  if (path == "/healthz") return health(status);
  if (path != "/metrics") return {.status = 404, .body = "there are /metrics and /healthz\n"};
  Metrics metrics;
  metrics.family("unspool_build_info", "The version.").add(1, {{"version", UNSPOOL_VERSION}});
  add_sampling(metrics, status);
  add_delivery(metrics, status);
  add_costs(metrics, status);
  return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.take()};
}

}  // namespace unspool::agent
