#include "cli/history_flags.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/period.h"

namespace unspool::cli {

void add_history_flags(Syntax& syntax, HistoryOptions& history) {
  using Text = const std::string&;
  syntax.option("--keep", "TIME", "Hold only this much history, and write it on --when or SIGUSR1",
                [&history](Text text) {
                  history.keep_ns = parse_duration(text);
                  if (history.keep_ns < 100 * kMillisecond || history.keep_ns > 86'400 * kSecond) {
                    throw Error(ErrorKind::usage, "{} is not from 100ms to 24h", text);
                  }
                });
  syntax.repeated("--when", "CONDITION",
                  "Write the history on crash, oom, signal:NAME, or 'PROBE if CONDITION'",
                  append(history.when));
  syntax.option("--keep-memory", "SIZE", "The most that the history may take (default 64M)",
                [&history](Text text) {
                  history.most_bytes = parse_size(text);
                  if (history.most_bytes < kMiB)
                    throw Error(ErrorKind::usage, "{} is less than 1M", text);
                });
  syntax.option("--dump-gap", "TIME",
                "The least time between dumps for one --when (default: --keep)",
                [&history](Text text) { history.gap_ns = parse_duration(text); });
}

std::optional<std::string> watch_history(Profiler& profiler, RunControl& control, Log& log) {
  if (control.take_dump_request()) profiler.request_dump("SIGUSR1 asked for the history");
  std::optional<std::string> reason = profiler.watch_history();
  if (reason) log.notice("{}: {}", time_now(), *reason);
  return reason;
}

void tell_of_skipped_dumps(uint64_t count, Log& log) {
  if (count == 0) return;
  log.notice("skipped {} dump{} that came too soon after another; lower --dump-gap for more",
             format_count(count), count == 1 ? "" : "s");
}

}  // namespace unspool::cli
