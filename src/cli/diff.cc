#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/output_file.h"
#include "cli/input_files.h"
#include "cli/selection_flags.h"
#include "cli/terminal_log.h"
#include "formats/change_report.h"
#include "formats/format.h"
#include "formats/html.h"
#include "formats/svg.h"
#include "profile/run_collector.h"

namespace unspool::cli {
namespace {

using namespace profile;

// As with diff(1), so that a script can tell a regression from a comparison that was not made.
constexpr int kRegressionStatus = 1;
constexpr int kErrorStatus = 2;

std::string describe_paths(std::span<const std::string> paths) {
  return paths.size() == 1 ? paths[0] : fmt::format("{} and {} more", paths[0], paths.size() - 1);
}

class Diff : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "diff",
        .summary = "Show how the cost changed between profiles, and fail if it grew",
        .examples =
            {"unspool diff before.pb.gz after.pb.gz -o change.html",
             "unspool diff main*.pb.gz --against branch*.pb.gz --fail-above 5",
             "unspool diff profile.pb.gz    # the calls that --during chose, against the others"},
        .error_status = kErrorStatus};
    syntax.positional(
        "FILE", "BEFORE and AFTER, or all the runs before: pprof, perf's files or folded text",
        Syntax::Count::at_least_one, append(before_));
    syntax.options.push_back(
        {"--against", "FILE...", "The runs after the change", Syntax::Count::list, append(after_)});
    syntax.repeated("-o,--output", "FILE", "Also draw the change, as .html or .svg",
                    [this](const std::string& path) {
                      if (!path.ends_with(".html") && !path.ends_with(".svg")) {
                        throw Error(ErrorKind::usage, "can't draw a change as '{}'", path)
                            .with_remedy("end the name with .html or .svg");
                      }
                      outputs_.push_back(path);
                    });
    syntax.option("--show", "EVENT", "The event to compare (default: the first of the first file)",
                  store(event_));
    syntax.option("--by", "WHAT", "A row for each function (default), line or object",
                  [this](const std::string& text) {
                    constexpr std::array kChoices{Granularity::source, Granularity::line,
                                                  Granularity::object};
                    table_.granularity =
                        kChoices[parse_choice(text, {"function", "line", "object"})];
                  });
    syntax.flag("--total", "Compare total cost, with callees, instead of self", total_);
    syntax.option("--per", "WHAT",
                  "Compare the cost of a run (default for commands) or of a second",
                  [this](const std::string& text) {
                    basis_ = static_cast<Basis>(parse_choice(text, {"run", "second"}));
                  });
    syntax.flag("--shares", "Compare shares of each side's own total, instead of amounts", shares_);
    add_rows_flag(syntax, "Print at most this many rows; 0 for all (default: 30)", table_.rows);
    syntax.flag("--json", "Print JSON Lines, a row each, and all rows by default", table_.as_json);
    syntax.option("--fail-above", "PERCENT",
                  "Exit with 1 if the total or a row grew by more than this much of the earlier "
                  "total, beyond noise",
                  [this](const std::string& text) { fail_above_ = parse_percent(text); });
    inputs_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    settle_flags();
    std::vector<OutputFile> files;
    files.reserve(outputs_.size());
    for (const std::string& path : outputs_) files.emplace_back(path, invoking_user());
    const Comparison comparison = compare(log);
    const FrameTable frames(comparison.profile, table_.granularity);
    const Changes changes =
        find_changes(comparison, frames, total_ ? Measure::total : Measure::self);

    for (OutputFile& file : files) {
      const auto draw = file.path().ends_with(".svg") ? formats::write_comparison_svg
                                                      : formats::write_comparison_html;
      draw(comparison, [&file](std::string_view piece) { file.write(piece); });
      file.commit();
      log.notice("wrote {}", file.path());
    }
    const std::string heading =
        fmt::format("{}\n{} cost. * marks a change beyond the noise.\n\n",
                    formats::describe_comparison(comparison, changes), total_ ? "Total" : "Self");
    write_all(STDOUT_FILENO,
              (table_.as_json ? "" : heading) +
                  formats::change_table(comparison, changes, frames, table_),
              "standard output");
    if (fail_above_ && has_regression(comparison, changes, frames, log)) return kRegressionStatus;
    return inputs_.left_some_out() ? kErrorStatus : 0;
  }

 private:
  void settle_flags() {
    if (after_.empty() && before_.size() > 2) {
      throw Error(ErrorKind::usage, "can't tell which files are before and which after")
          .with_remedy("give BEFORE AFTER, or BEFORE... --against AFTER...");
    }
    if (after_.empty() && before_.size() == 2) {
      after_ = {before_.back()};
      before_.pop_back();
    }
    if (shares_ && basis_) throw Error(ErrorKind::usage, "--per does not apply to --shares");
    if (shares_) basis_ = Basis::share;
    if (table_.rows == 0) table_.rows = table_.as_json ? SIZE_MAX : 30;
    table_.width = terminal_width(STDOUT_FILENO);
  }

  Comparison compare(Log& log) {
    RunCollector runs;
    for (const EventId side : {Comparison::kBefore, Comparison::kAfter}) {
      const std::vector<std::string>& paths = side == Comparison::kBefore ? before_ : after_;
      if (paths.empty()) continue;
      inputs_.read_each(paths, log, [&](Profile profile) {
        // An empty file from a failed job would pass for a run that cost nothing.
        if (profile.samples.empty() && profile.extent != Extent::window &&
            inputs_.selection().keeps_all()) {
          throw Error(ErrorKind::bad_input, "there are no samples to compare");
        }
        const EventId event = choose_event(profile.events, log);
        if (after_.empty()) return runs.add_calls(std::move(profile), event);
        runs.add(side, std::move(profile), event);
      });
    }
    const Basis basis = basis_.value_or(runs.natural_basis());
    if (!basis_ && basis == Basis::run && runs.has_doubtful_lengths()) {
      log.notice("taking the files for whole runs; if they are parts of one, add --per second");
    }
    Comparison comparison = std::move(runs).finish(basis);
    comparison.profile.title =
        after_.empty() ? fmt::format("{}: other calls → chosen calls", before_[0])
                       : fmt::format("{} → {}", describe_paths(before_), describe_paths(after_));
    return comparison;
  }

  // The event that --show names, or else the one that the first file shows. Folded text does not
  // name its event, so a name need not match.
  EventId choose_event(std::span<const Event> events, Log& log) {
    if (events.size() == 1 && is_anonymous(events[0])) return 0;
    const bool has_first = std::ranges::count(events, first_event_, &Event::name) > 0;
    const EventId event = formats::find_event(events, has_first ? first_event_ : event_);
    if (first_event_.empty()) first_event_ = events[event].name;
    if (events[event].name != first_event_) {
      log.notice("comparing '{}' with '{}'", first_event_, events[event].name);
    }
    return event;
  }

  bool has_regression(const Comparison& comparison, const Changes& changes,
                      const FrameTable& frames, Log& log) const {
    bool found = false;
    bool has_doubts = false;
    const auto judge = [&](const Change& change, const std::string& name) {
      const double percent = changes.relative(change.growth());
      if (percent <= fail_above_) return;
      (change.is_beyond_noise() ? found : has_doubts) = true;
      if (!change.is_beyond_noise()) return;
      log.warn("{} grew from {} to {}: by {:.1f}% of the earlier total, above the limit of {}%",
               name, formats::format_compared(comparison, change.before),
               formats::format_compared(comparison, change.after), percent,
               fail_above_.value_or(0));
    };
    judge(changes.total, "the total");
    for (const Change& change : changes.rows) {
      judge(change, frames[change.frame].with_file(frames[change.frame].name));
    }
    if (found && comparison.runs.size() < kRunsForSpread) {
      log.notice(
          "so few runs can't show how much runs differ; for a gate, give ten a side, in turns");
    } else if (!found && has_doubts) {
      log.notice("some growth is above the limit, but within the noise: give more or longer runs");
    }
    return found;
  }

  std::vector<std::string> before_;
  std::vector<std::string> after_;
  std::vector<std::string> outputs_;
  std::string event_;
  std::string first_event_;
  bool total_ = false;
  bool shares_ = false;
  std::optional<Basis> basis_;
  formats::ChangeOptions table_{.rows = 0};
  std::optional<double> fail_above_;
  InputFiles inputs_;
};

}  // namespace

std::unique_ptr<Command> make_diff() { return std::make_unique<Diff>(); }

}  // namespace unspool::cli
