#include <unistd.h>

#include <cstdio>
#include <optional>

#include "agent/labels/labeling.h"
#include "agent/labels/process_labeler.h"
#include "base/output_file.h"
#include "cli/capture_summary.h"
#include "cli/empty_events.h"
#include "cli/output_flags.h"
#include "cli/run_control.h"
#include "cli/sink_flags.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "cli/terminal_log.h"
#include "formats/cause_summary.h"
#include "formats/heap_summary.h"
#include "formats/summary.h"
#include "unspool/pusher.h"

namespace unspool::cli {
namespace {

// In a log, too, a summary should be a few short lines.
size_t summary_width() {
  constexpr size_t kInLog = 140;
  const size_t width = terminal_width(STDERR_FILENO);
  return width != 0 ? width : kInLog;
}

class Record final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "record",
                  .summary = "Profile a command, processes, a cgroup or the machine",
                  .examples = {"unspool record -- g++ -O2 -c big.cc",
                               "unspool record -p 1234 -d 10s -o server.svg",
                               "unspool record -a -d 30s --group-by cpu -o machine.folded"}};
    target_.declare_events(syntax);
    target_.declare(syntax);
    outputs_.declare(syntax);
    syntax.option("--stats", "FILE", "Write the sample counts and our own cost as JSON",
                  store(stats_path_));
    syntax.flag("--no-symbols", "Keep build IDs and offsets only, for report to name later",
                no_symbols_);
    add_symbol_flags(syntax, symbol_options_);
    sinks_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    outputs_.open({"profile.pb.gz", "profile.html"});
    std::optional<OutputFile> stats;
    if (!stats_path_.empty()) stats.emplace(stats_path_, invoking_user());

    RunControl control;
    Settings settings = target_.settings(symbol_options_, log);
    settings.options.target.launch.output_to_stderr =
        outputs_.writes_standard_output() || (stats && is_standard_output(stats_path_));
    settings.names_frames = !no_symbols_;
    std::optional<Pusher> pusher;
    if (sinks_.is_used()) {
      settings.names_local_frames = true;
      settings.options.observers.labels = agent::process_labeler({});
      pusher.emplace(sinks_.options(symbol_options_, log));
    }
    Profiler profiler(settings);
    const profile::EventId shown = outputs_.shown(profiler.events());

    control.start(profiler, target_.duration_ns());
    if (!target_.target().is_command()) log.notice("Recording; Ctrl-C ends it");
    control.wait();
    control.stop();

    profile::Profile profile = profiler.take();
    if (pusher) {
      agent::Labeling({.fixed = sinks_.labels(log)}, log).complete(profile);
      pusher->push(profile, profiler.take_files());
    }
    const std::string summary =
        formats::hottest_functions(profile, shown, summary_width()) +
        formats::deadlocked_stacks(profile) + formats::describe_heap(profile) +
        (profile.quality.taken > 0 ? summarize_quality(profile.quality) : "0 samples\n");
    std::fputs((summary + explain_empty_events(profile, settings)).c_str(), stderr);
    if (!no_symbols_) advise_on_names(profile, shown, log);
    outputs_.write(profile, log);
    if (stats) {
      stats->write(stats_json(profile, profiler.kernel_bytes()));
      stats->commit();
    }
    const bool is_pushed = !pusher || pusher->flush();
    control.check();
    const int status = control.exit_status(log);
    return status == 0 && !is_pushed ? 1 : status;
  }

 private:
  TargetFlags target_;
  OutputFlags outputs_;
  SinkFlags sinks_;
  symbols::Options symbol_options_;
  std::string stats_path_;
  bool no_symbols_ = false;
};

}  // namespace

std::unique_ptr<Command> make_record() { return std::make_unique<Record>(); }

}  // namespace unspool::cli
