#include "formats/report.h"

#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/input_files.h"
#include "cli/output_flags.h"
#include "cli/selection_flags.h"
#include "cli/terminal_log.h"
#include "profile/ranking.h"

namespace unspool::cli {
namespace {

using profile::Granularity;

class Report : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "report",
        .summary = "Print where a profile's cost is; merge and convert profiles",
        .examples = {"unspool report profile.pb.gz",
                     "unspool report profile.pb.gz --tree --focus parse --from 2s --to 3s",
                     "unspool report monday.pb.gz tuesday.pb.gz -o both.html"}};
    syntax.positional("FILE", "pprof, perf.data, perf script's or folded text; - is standard input",
                      Syntax::Count::at_least_one, append(paths_));
    syntax.option(
        "--by", "WHAT", "A row for each function (default), line, object or thread",
        [this](const std::string& text) {
          by_ = static_cast<By>(parse_choice(text, {"function", "line", "object", "thread"}));
        });
    syntax.flag("--tree", "Print the call tree instead of a table", tree_);
    syntax.flag("--invert", "Print the tree from the innermost frames to their callers",
                options_.inverted);
    syntax.option("--depth", "COUNT", "Print the tree down to this many levels",
                  [this](const std::string& text) {
                    options_.depth = parse_count(text, 1, UINT32_MAX);
                    tree_ = true;
                  });
    syntax.option("--sort", "COST", "Order the table by self (default) or total",
                  [this](const std::string& text) {
                    options_.order =
                        static_cast<profile::Measure>(parse_choice(text, {"self", "total"}));
                  });
    add_rows_flag(syntax, "Print at most this many rows; 0 for all (default: 30 of a table)",
                  options_.rows);
    syntax.option("--min", "PERCENT",
                  "Leave out rows with a smaller total (default: 0.5 in a tree)",
                  [this](const std::string& text) { least_percent_ = parse_percent(text); });
    syntax.flag("--json", "Print JSON Lines, a row each, and all rows by default",
                options_.as_json);
    inputs_.declare(syntax);
    outputs_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    if (options_.as_json && outputs_.writes_standard_output()) {
      throw Error(ErrorKind::usage, "--json and -o can't both write to standard output");
    }
    outputs_.open(inputs_.symbol_options());
    profile::Profile profile = inputs_.read(paths_, log);
    options_.event = outputs_.shown(profile.events);
    if (profile::total_value(profile, options_.event) == 0) {
      log.warn("no samples of '{}' {}", profile.events[options_.event].name,
               inputs_.selection().keeps_all()
                   ? "to show"
                   : "pass the selection; (?i) in a REGEX ignores case");
    }
    outputs_.write(profile, log);
    if (outputs_.paths().empty() || options_.as_json) {
      const std::string heading =
          options_.as_json ? "" : formats::report_heading(profile, options_.event);
      write_all(STDOUT_FILENO, heading + body(std::move(profile)), "standard output");
    }
    return inputs_.left_some_out() ? 1 : 0;
  }

 private:
  enum class By : uint8_t { function, line, object, thread };

  std::string body(profile::Profile profile) {
    const bool tree = tree_ || options_.inverted;
    if (options_.rows == 0) options_.rows = tree || options_.as_json ? SIZE_MAX : 30;
    options_.width = terminal_width(STDOUT_FILENO);
    options_.least_percent = least_percent_.value_or(tree ? 0.5 : 0);
    options_.granularity = by_ == By::line     ? Granularity::line
                           : by_ == By::object ? Granularity::object
                           : tree              ? Granularity::call
                                               : Granularity::function;
    if (by_ == By::thread && !tree) return formats::thread_table(profile, options_);
    std::vector groups(outputs_.groups().begin(), outputs_.groups().end());
    if (by_ == By::thread && groups.empty()) groups.push_back({profile::Group::Kind::thread});
    if (!groups.empty()) profile = profile::grouped(profile, groups);
    return tree ? formats::call_tree_text(profile, options_)
                : formats::frame_table(profile, options_);
  }

  std::vector<std::string> paths_;
  By by_ = By::function;
  bool tree_ = false;
  std::optional<double> least_percent_;
  formats::ReportOptions options_{.rows = 0};
  InputFiles inputs_;
  OutputFlags outputs_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<Report>(); }

}  // namespace unspool::cli
