#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/output_file.h"
#include "cli/input_files.h"
#include "cli/selection_flags.h"
#include "formats/format.h"
#include "formats/html.h"
#include "formats/report.h"
#include "formats/svg.h"
#include "formats/wording.h"
#include "profile/ranking.h"

namespace unspool::cli {
namespace {

using namespace profile;

class Diff : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "diff",
                  .summary = "Show how shares of the cost changed between two profiles",
                  .examples = {"unspool diff before.pb.gz after.pb.gz -o change.html",
                               "unspool diff main.pb.gz branch.pb.gz --fail-above 5"}};
    syntax.positional("BEFORE", "pprof or folded text", Syntax::Count::one, store(before_));
    syntax.positional("AFTER", "pprof or folded text", Syntax::Count::one, store(after_));
    syntax.repeated("-o,--output", "FILE", "Also draw the change, as .html or .svg",
                    [this](const std::string& path) {
                      if (!path.ends_with(".html") && !path.ends_with(".svg")) {
                        throw Error(ErrorKind::usage, "can't draw a change as '{}'", path)
                            .with_remedy("end the name with .html or .svg");
                      }
                      outputs_.push_back(path);
                    });
    syntax.option("--show", "EVENT", "The event to compare (default: the first of BEFORE)",
                  store(event_));
    syntax.option("--by", "WHAT", "A row for each function (default), line or object",
                  [this](const std::string& text) {
                    constexpr std::array kChoices{Granularity::name, Granularity::line,
                                                  Granularity::object};
                    granularity_ = kChoices[parse_choice(text, {"function", "line", "object"})];
                  });
    syntax.flag("--total", "Compare total cost, with callees, instead of self", total_);
    add_rows_flag(syntax, "Print at most this many rows; 0 for all (default: 30)", rows_);
    syntax.option("--fail-above", "PERCENT",
                  "Exit with 1 if a share grew by more than this many points, and beyond the noise",
                  [this](const std::string& text) { fail_above_ = parse_percent(text); });
    inputs_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    std::vector<OutputFile> files;
    files.reserve(outputs_.size());
    for (const std::string& path : outputs_) files.emplace_back(path, invoking_user());
    const Comparison comparison = compare(log);
    const FrameTable frames(comparison.profile, granularity_);
    const std::vector<Change> changes =
        rank_changes(comparison, frames, total_ ? Measure::total : Measure::self);

    for (OutputFile& file : files) {
      const auto draw = file.path().ends_with(".svg") ? formats::write_comparison_svg
                                                      : formats::write_comparison_html;
      draw(comparison, [&file](std::string_view piece) { file.write(piece); });
      file.commit();
      log.notice("wrote {}", file.path());
    }
    write_all(
        STDOUT_FILENO,
        fmt::format(
            "{}; {}\nShares of {} cost. * marks a change beyond the sampling noise (95%).\n\n{}",
            formats::describe_event(comparison.profile, Comparison::kBefore),
            formats::describe_event(comparison.profile, Comparison::kAfter),
            total_ ? "total" : "self", formats::change_table(changes, frames, rows_)),
        "standard output");
    return fail_above_ && has_regression(changes, frames, log) ? 1 : 0;
  }

 private:
  Comparison compare(Log& log) {
    Profile before = inputs_.read({&before_, 1}, log);
    Profile after = inputs_.read({&after_, 1}, log);
    const EventId before_event = find_side(before, before_, event_);
    // Folded text does not name its event, so a name need not match.
    const std::string& name = before.events[before_event].name;
    const bool by_name = std::ranges::count(after.events, name, &Event::name) > 0;
    const EventId after_event = find_side(after, after_, by_name ? name : event_);
    if (!by_name) log.notice("comparing '{}' with '{}'", name, after.events[after_event].name);
    Comparison comparison(std::move(before), before_event, std::move(after), after_event);
    comparison.profile.title = fmt::format("{} → {}", before_, after_);
    return comparison;
  }

  static EventId find_side(const Profile& profile, const std::string& path, std::string_view name) {
    try {
      const EventId event = formats::find_event(profile.events, name);
      if (total_value(profile, event) > 0) return event;
      throw Error(ErrorKind::bad_input, "no samples of '{}' to compare",
                  profile.events[event].name);
    } catch (const Error& error) {
      throw error.within(path);
    }
  }

  bool has_regression(std::span<const Change> changes, const FrameTable& frames, Log& log) const {
    bool found = false;
    for (const Change& change : changes) {
      if (change.growth() <= *fail_above_) continue;
      const std::string what =
          fmt::format("{} grew by {:.2f} points, above the limit of {}", frames[change.frame].name,
                      change.growth(), *fail_above_);
      if (change.is_beyond_noise()) {
        log.warn("{}", what);
        found = true;
      } else {
        log.notice("{}, but within the noise: record for longer to be sure", what);
      }
    }
    return found;
  }

  std::string before_;
  std::string after_;
  std::vector<std::string> outputs_;
  std::string event_;
  Granularity granularity_ = Granularity::name;
  bool total_ = false;
  size_t rows_ = 30;
  std::optional<double> fail_above_;
  InputFiles inputs_;
};

}  // namespace

std::unique_ptr<Command> make_diff() { return std::make_unique<Diff>(); }

}  // namespace unspool::cli
