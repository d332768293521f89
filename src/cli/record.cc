#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "agent/labels/labeling.h"
#include "agent/labels/process_labeler.h"
#include "base/output_file.h"
#include "cli/capture_summary.h"
#include "cli/empty_events.h"
#include "cli/history_flags.h"
#include "cli/output_flags.h"
#include "cli/run_control.h"
#include "cli/sink_flags.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "cli/terminal_log.h"
#include "code/outputs.h"
#include "formats/cause_summary.h"
#include "formats/context_summary.h"
#include "formats/heap_summary.h"
#include "formats/summary.h"
#include "profile/builder.h"
#include "unspool/files.h"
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
    Syntax syntax{
        .name = "record",
        .summary = "Profile a command, processes, a cgroup or the machine",
        .examples = {"unspool record -- g++ -O2 -c big.cc",
                     "unspool record -p 1234 -d 10s -o server.svg",
                     "unspool record -a -d 30s --group-by cpu -o machine.folded",
                     "unspool record -p 1234 -e wall --during 'uprobe:handle if duration > 50ms'",
                     "unspool record -p 1234 --keep 10s --when crash"}};
    target_.declare_events(syntax);
    target_.declare(syntax);
    add_history_flags(syntax, history_);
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
    outputs_.open(symbol_options_, {"profile.pb.gz", "profile.html"});
    std::optional<OutputFile> stats;
    if (!stats_path_.empty()) stats.emplace(stats_path_, invoking_user());

    RunControl control(history_.keep_ns != 0);
    settings_ = target_.settings(symbol_options_, log);
    settings_.options.target.launch.output_to_stderr =
        outputs_.writes_standard_output() || (stats && is_standard_output(stats_path_));
    settings_.names_frames = !no_symbols_;
    settings_.history = history_;
    settings_.options.forgets_stacks = history_.keep_ns != 0;
    std::optional<Pusher> pusher;
    if (sinks_.is_used()) {
      settings_.names_local_frames = true;
      settings_.options.observers.labels = agent::process_labeler({});
      pusher.emplace(sinks_.options(symbol_options_, log));
    }
    Profiler profiler(settings_);
    outputs_.shown(profiler.events());

    control.start(profiler, target_.duration_ns());
    if (!target_.target().is_command()) log.notice("Recording; Ctrl-C ends it");
    if (history_.keep_ns != 0) {
      keep_history(profiler, control, pusher, log);
    } else {
      control.wait();
      control.stop();
      save(profiler.take(), profiler, pusher, log);
    }
    if (stats) {
      stats->write(stats_json(saved_, profiler.kernel_bytes()));
      stats->commit();
    }
    const bool is_pushed = !pusher || pusher->flush();
    control.check();
    const int status = control.exit_status(log);
    return status == 0 && (!is_pushed || has_lost_dump_) ? 1 : status;
  }

 private:
  void save(profile::Profile profile, Profiler& profiler, std::optional<Pusher>& pusher, Log& log) {
    profile::add_counts(saved_.quality, profile.quality);
    saved_.quality.backend = profile.quality.backend;
    saved_.duration_ns += profile.duration_ns;
    if (pusher) {
      agent::Labeling({.fixed = sinks_.labels(log)}, log).complete(profile);
      pusher->push(profile, profiler.take_files());
    }
    const profile::EventId shown = outputs_.shown(profile.events);
    const std::string summary =
        formats::hottest_functions(profile, shown, summary_width()) +
        formats::deadlocked_stacks(profile) + formats::describe_heap(profile) +
        formats::describe_contexts(profile) +
        (profile.quality.taken > 0 ? summarize_quality(profile.quality) : "0 samples\n");
    std::fputs((summary + explain_empty_events(profile, settings_)).c_str(), stderr);
    if (!no_symbols_) advise_on_names(profile, shown, log);
    try {
      outputs_.write(profile, log);
    } catch (const Error&) {
      if (std::ranges::all_of(outputs_.paths(), code::is_for_compiler)) rescue(profile, log);
      throw;
    }
  }

  // What a compiler's profile lacks, such as a debug file, can often be supplied afterwards.
  void rescue(const profile::Profile& profile, Log& log) const {
    OutputFile file(outputs_.paths().front() + ".pb.gz", invoking_user());
    file.write(encode_profile(profile, ".pb.gz"));
    file.commit();
    log.notice("kept the recording in {}, for 'unspool report' to convert", file.path());
  }

  // Saves each dump until the capture ends. One that can't be written does not end it.
  void keep_history(Profiler& profiler, RunControl& control, std::optional<Pusher>& pusher,
                    Log& log) {
    uint64_t dumps = 0;
    for (bool has_ended = false; !has_ended;) {
      has_ended = control.wait(history_.step_ns());
      if (has_ended) control.stop();
      const std::optional<std::string> reason = watch_history(profiler, control, log);
      if (!reason) continue;
      profile::Profile dump = profiler.take();
      dump.title += ": " + *reason;
      try {
        if (++dumps > 1) outputs_.open_numbered(dumps);
        save(std::move(dump), profiler, pusher, log);
      } catch (const Error& error) {
        log.warn("a dump was lost: {}", error.what());
        has_lost_dump_ = true;
      }
    }
    if (dumps == 0) log.notice("no condition of --when held, so nothing was written");
    tell_of_skipped_dumps(profiler.skipped_dumps(), log);
  }

  TargetFlags target_;
  OutputFlags outputs_;
  SinkFlags sinks_;
  symbols::Options symbol_options_;
  std::string stats_path_;
  bool no_symbols_ = false;
  HistoryOptions history_;
  Settings settings_;
  profile::Profile saved_;  // It has only the counts and the length of all that has been saved.
  bool has_lost_dump_ = false;
};

}  // namespace

std::unique_ptr<Command> make_record() { return std::make_unique<Record>(); }

}  // namespace unspool::cli
