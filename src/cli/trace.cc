#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/output_file.h"
#include "base/units.h"
#include "cli/run_control.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "unspool/tracer.h"

namespace unspool::cli {
namespace {

// What is left to write may wait for its reader for ever, and the user must be able to give up.
void allow_interruption() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // sudo and timeout can deliver the signal that ended the trace twice.
  const timespec no_wait{};
  while (sigtimedwait(&signals, nullptr, &no_wait) > 0) continue;
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

class Trace final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "trace",
        .summary = "Print the arguments, results, durations and stacks of calls",
        .examples = {"unspool trace 'syscall:openat { filename, ret } if ret < 0' -- make",
                     "unspool trace -p 1234 'uprobe:submit { order.id, stack } if duration > 5ms'",
                     "unspool trace -a -d 10s --hist kprobe:vfs_read",
                     "unspool trace -a --by comm,fd --sum ret --every 1s 'syscall:read if ret > 0'",
                     "unspool trace --tree 'uprobe:./app:parse_*' -- ./app"}};
    syntax.positional("PROBE", "PROBE { FIELD, ... } if CONDITION", Syntax::Count::at_least_one,
                      append(settings_.probes));
    syntax.option("-n,--count", "COUNT", "Stop after this many events, or show this many rows",
                  [this](const std::string& text) {
                    settings_.most_events = parse_count(text, 1, INT64_MAX);
                  });
    syntax.option("-o,--output", "FILE", "Text, or by its name .jsonl or .pftrace", store(path_));
    syntax.flag("--json", "Write JSON Lines", json_);
    syntax.flag("--errors", "Keep only the calls that fail", settings_.errors_only);
    syntax.flag("--enter-exit", "Show a call's entry and return as separate events", ends_);
    syntax.flag("--tree", "Indent calls under the traced calls that they were made in", tree_);
    declare_summary(syntax);
    syntax.option("--max-string", "BYTES", "How much of a string to read (default 256)",
                  [this](const std::string& text) {
                    settings_.string_bytes = parse_count(text, 1, TraceSettings::kMostStringBytes);
                  });
    target_.declare(syntax);
    add_symbol_flags(syntax, settings_.symbols);
    return syntax;
  }

  int run(Log& log) override {
    const Settings common = target_.settings(settings_.symbols, log);
    settings_.options = common.options;
    settings_.messages = common.messages;
    // Only the text that we show by default is meant to be read among the command's own.
    settings_.options.target.launch.output_to_stderr =
        path_.empty() ? json_ : is_standard_output(path_);
    if (path_.empty()) path_ = "-";
    choose_view();

    OutputFile file(path_, invoking_user());
    settings_.write = [&file](std::string_view piece) {
      file.write(piece);
      file.flush();
    };
    RunControl control;
    Tracer tracer(settings_);
    control.start(tracer, target_.duration_ns());
    if (!target_.target().is_command()) log.notice("Tracing; Ctrl-C ends it");
    control.wait();
    control.stop();
    if (path_ == "-") allow_interruption();
    try {
      tracer.finish();
      file.commit();
    } catch (const Error& error) {
      // A reader that has gone, as `head` does, is an ordinary end.
      if (error.error_number() != EPIPE) throw;
    }
    control.check();
    return control.exit_status(log);
  }

 private:
  void declare_summary(Syntax& syntax) {
    SummarySettings& summary = settings_.summary;
    syntax.repeated("--by", "FIELD,...", "Count hits by these fields, or by comm, stack or probe",
                    append(summary.by));
    syntax.option("--sum", "FIELD", "Add up this field in each row",
                  [&summary](const std::string& text) {
                    if (text.empty()) throw Error(ErrorKind::usage, "expected a field");
                    summary.sum = text;
                  });
    syntax.flag_with_value("--hist", "FIELD",
                           "Show percentiles and a histogram of FIELD, or of durations",
                           [this](const std::string& text) {
                             histograms_ = true;
                             settings_.summary.histogram = text;
                           });
    syntax.option("--every", "TIME", "Show a summary of each period of this length",
                  [&summary](const std::string& text) {
                    summary.period_ns = parse_duration(text);
                    if (summary.period_ns < SummarySettings::kShortestPeriodNs)
                      throw Error(ErrorKind::usage, "the shortest period is 100ms");
                  });
  }

  void choose_view() {
    SummarySettings& summary = settings_.summary;
    const bool is_summary =
        histograms_ || !summary.by.empty() || !summary.sum.empty() || summary.period_ns != 0;
    if (is_summary) summary.most_rows = std::exchange(settings_.most_events, UINT64_MAX);
    const bool is_perfetto = path_.ends_with(".pftrace");
    if (int{ends_} + int{tree_} + int{is_summary} + int{is_perfetto} > 1) {
      throw Error(ErrorKind::usage,
                  "give only one of --enter-exit, --tree, a summary and a .pftrace file");
    }
    const bool is_json = json_ || path_.ends_with(".jsonl");
    if (is_json && (tree_ || is_perfetto)) {
      throw Error(ErrorKind::usage, "{} can't be JSON", tree_ ? "--tree" : "a .pftrace file")
          .with_remedy("--enter-exit --json has the same events");
    }
    settings_.view = ends_         ? TraceView::ends
                     : tree_       ? TraceView::tree
                     : histograms_ ? TraceView::histograms
                     : is_summary  ? TraceView::counts
                                   : TraceView::events;
    settings_.encoding = is_perfetto ? TraceEncoding::perfetto
                         : is_json   ? TraceEncoding::json
                                     : TraceEncoding::text;
    settings_.with_heading = path_ == "-" && !is_json && !is_summary && isatty(STDOUT_FILENO) == 1;
  }

  TraceSettings settings_;
  TargetFlags target_;
  std::string path_;
  bool json_ = false;
  bool ends_ = false;
  bool tree_ = false;
  bool histograms_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace() { return std::make_unique<Trace>(); }

}  // namespace unspool::cli
