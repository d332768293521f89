#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "api/profiler_parts.h"
#include "base/clock.h"
#include "cli/run_control.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "target/search_area.h"
#include "trace/printer.h"
#include "triggers/probes/probe_trigger.h"

namespace unspool::cli {
namespace {

using trace::Encoding;
using trace::View;

// Time enough for an event to get from its timestamp into its ring.
constexpr uint64_t kReorderTime = 5 * kMillisecond;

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
                     "unspool trace --tree 'uprobe:./app:parse_*' -- ./app"}};
    syntax.positional(
        "PROBE", "PROBE { FIELD, ... } if CONDITION", Syntax::Count::at_least_one,
        [this](const std::string& text) { requests_.push_back(probes::parse_request(text)); });
    syntax.option(
        "-n,--count", "COUNT", "Stop after this many events",
        [this](const std::string& text) { most_events_ = parse_count(text, 1, INT64_MAX); });
    syntax.option("-o,--output", "FILE", "Text, or by its name .jsonl or .pftrace", store(path_));
    syntax.flag("--json", "Write JSON Lines", json_);
    syntax.flag("--errors", "Keep only the calls that fail", selection_.errors_only);
    syntax.flag("--enter-exit", "Show a call's entry and return as separate events", ends_);
    syntax.flag("--tree", "Indent calls under the traced calls that they were made in", tree_);
    syntax.flag("--hist", "Show only counts, percentiles and a histogram of durations",
                histograms_);
    syntax.option("--max-string", "BYTES", "How much of a string to read (default 256)",
                  [this](const std::string& text) {
                    selection_.text_limit = parse_count(text, 1, probes::kMaxTextLimit);
                  });
    target_.declare(syntax);
    add_symbol_flags(syntax, symbol_options_);
    return syntax;
  }

  int run(Log& log) override {
    const Settings settings = target_.settings(symbol_options_, log);
    stacks::Options options{settings.options, symbol_options_.debug_dirs, kReorderTime};
    options.forgets_stacks = true;
    options.target.exclude_self = true;  // Or each event that we write could cause another.
    // Only the text that we show by default is meant to be read among the command's own.
    options.target.launch.output_to_stderr = path_.empty() ? json_ : is_standard_output(path_);
    if (path_.empty()) path_ = "-";
    const trace::PrintOptions print = print_options();
    if (histograms_) keep_to_durations();
    OutputFile file(path_, invoking_user());

    selection_.search_area = target::search_area_of(options.target);
    selection_.debug_folders = options.debug_folders;
    selection_.always_pair = print.view != View::events || print.encoding == Encoding::perfetto;
    const auto selection =
        std::make_shared<const probes::Selection>(std::move(requests_), selection_, log);

    RunControl control;
    trace::Printer printer(selection, print, file, symbol_options_, log,
                           [&] { control.request_end(); });
    triggers::EventPlan plan;
    plan.triggers.push_back(
        triggers::make_tracer(selection, trace::detail_for(print.view), printer));
    Profiler profiler(
        std::make_unique<Profiler::Parts>(std::move(options), std::move(plan), settings.messages));
    printer.start();
    control.start(profiler, target_.duration_ns());
    if (!target_.target().is_command()) log.notice("Tracing; Ctrl-C ends it");
    control.wait();
    control.stop();
    if (path_ == "-") allow_interruption();
    printer.finish();
    control.check();
    return control.exit_status(log);
  }

 private:
  trace::PrintOptions print_options() const {
    const bool is_perfetto = path_.ends_with(".pftrace");
    if (int{ends_} + int{tree_} + int{histograms_} + int{is_perfetto} > 1) {
      throw Error(ErrorKind::usage,
                  "give only one of --enter-exit, --tree, --hist and a .pftrace file");
    }
    const bool is_json = json_ || path_.ends_with(".jsonl");
    if (is_json && (tree_ || is_perfetto)) {
      throw Error(ErrorKind::usage, "{} can't be JSON", tree_ ? "--tree" : "a .pftrace file")
          .with_remedy("--enter-exit --json has the same events");
    }
    return {.view = ends_         ? View::ends
                    : tree_       ? View::tree
                    : histograms_ ? View::histograms
                                  : View::events,
            .encoding = is_perfetto ? Encoding::perfetto
                        : is_json   ? Encoding::json
                                    : Encoding::text,
            .with_heading = path_ == "-" && !is_json && !histograms_ && isatty(STDOUT_FILENO) == 1,
            .most_events = most_events_};
  }

  // With --hist, no event leaves the kernel.
  void keep_to_durations() {
    if (most_events_ != UINT64_MAX) {
      throw Error(ErrorKind::usage, "--hist has no events for -n to count").with_remedy("use -d");
    }
    const std::string& comm = target_.target().comm;
    if (!comm.empty() && (!comm.ends_with('*') || comm.find_first_of("*?[\\") != comm.size() - 1)) {
      throw Error(ErrorKind::usage, "with --hist, --comm can match only the start of a name")
          .with_remedy(R"(write --comm 'NAME*', or the condition comm == "NAME")");
    }
    for (probes::Request& request : requests_) {
      if (!request.fields) request.fields.emplace();
      for (const probes::Field& field : *request.fields) {
        if (field.key == "duration") continue;
        throw probes::mistake_at(request.text, field.span,
                                 "--hist shows no field but the duration");
      }
    }
  }

  std::vector<probes::Request> requests_;
  TargetFlags target_;
  symbols::Options symbol_options_;
  probes::SelectionOptions selection_;
  std::string path_;
  uint64_t most_events_ = UINT64_MAX;
  bool json_ = false;
  bool ends_ = false;
  bool tree_ = false;
  bool histograms_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace() { return std::make_unique<Trace>(); }

}  // namespace unspool::cli
