#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/input_files.h"
#include "cli/symbol_flags.h"
#include "code/annotator.h"
#include "code/listing_json.h"
#include "code/listing_text.h"
#include "formats/format.h"
#include "formats/wording.h"
#include "profile/ranking.h"

namespace unspool::cli {
namespace {

using namespace profile;

// Whether `typed` is the end of a name, as "total" and "Cart::total" are of
// "shop::Cart::total<double>".
bool is_ending_of(const std::string& typed, const std::string& name) {
  const auto has_ending = [&](std::string_view whole) {
    if (!whole.ends_with(typed)) return false;
    whole.remove_suffix(typed.size());
    return whole.empty() || std::string_view(":.#/").find(whole.back()) != whole.npos;
  };
  return has_ending(name) || has_ending(formats::without_template_arguments(name));
}

// The functions that the user means, the costliest first. There are several only if they have one
// name.
std::vector<FrameId> choose_functions(const std::string& typed, const FrameTable& frames,
                                      std::vector<Cost> costs) {
  std::erase_if(costs,
                [&](const Cost& cost) { return frames[cost.frame].kind == FrameKind::marker; });
  sort_by_total(costs);
  const Pattern pattern = Pattern::as_typed(typed);
  const std::array<std::function<bool(const ShownFunction&)>, 3> ever_looser{
      [&](const ShownFunction& frame) {
        return typed == frame.name || typed == frame.name + "_[i]" || typed == frame.label() ||
               typed == frame.with_file(frame.name);
      },
      [&](const ShownFunction& frame) { return is_ending_of(typed, frame.name); },
      [&](const ShownFunction& frame) { return pattern.matches(frame.name); }};
  for (const auto& matches : ever_looser) {
    std::vector<FrameId> chosen;
    std::vector<std::string_view> names;
    for (const Cost& cost : costs) {
      if (!matches(frames[cost.frame])) continue;
      chosen.push_back(cost.frame);
      const std::string& name = frames[cost.frame].name;
      if (names.size() < 5 && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (names.size() == 1) return chosen;
    if (names.empty()) continue;
    throw Error(ErrorKind::usage, "'{}' could be any of several functions", printable(typed))
        .with_remedy(fmt::format("name one in full, such as '{}'", fmt::join(names, "' or '")));
  }
  throw Error(ErrorKind::not_found, "no function like '{}' has samples", printable(typed))
      .with_remedy("'unspool report' lists those that have");
}

class Annotate final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "annotate",
                  .summary = "Print a function's source and instructions, with the cost of each",
                  .examples = {"unspool annotate profile.pb.gz parse",
                               "unspool annotate profile.pb.gz Cart::total --focus checkout",
                               "unspool annotate perf.data parse --source-map /build=$HOME/shop"}};
    syntax.positional("FILE", "A profile or an agent's folder, as for report", Syntax::Count::one,
                      append(paths_));
    syntax.positional("FUNCTION", "Its name, the end of that, or a regular expression",
                      Syntax::Count::one, store(function_));
    syntax.option("--show", "EVENT", "The event to show (default: the first)", store(event_));
    syntax.flag("--all", "Leave out nothing of a long function", shows_all_);
    syntax.flag("--no-instructions", "Print only the source", hides_instructions_);
    syntax.flag("--json", "Print JSON Lines, a row each", as_json_);
    add_source_flags(syntax, options_.sources);
    inputs_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    const Profile profile = inputs_.read(paths_, log);
    const EventId event = formats::find_event(profile.events, event_);
    const code::FunctionIndex index(profile);
    const std::vector<WeightedStack> stacks = weigh_stacks(profile, index.frames(), event);
    options_.debug_folders = inputs_.symbol_options().debug_dirs;
    code::Annotator annotator(options_, log);
    const int64_t whole = total_value(profile, event);
    std::string_view gap;
    for (const FrameId frame : choose_functions(function_, index.frames(),
                                                rank_frames(profile, index.frames(), stacks))) {
      const code::Subject subject = index.subject(index.key_of(frame));
      const code::Listing listing = annotator.list(subject);
      const code::ListingCosts costs(listing, visits_of(subject, profile, stacks));
      const std::string text =
          as_json_ ? json_rows(subject.key, listing, costs, profile.events[event], whole)
                   : std::string(std::exchange(gap, "\n")) +
                         heading(subject.key, costs.function, profile.events[event], whole) +
                         body(listing, costs);
      write_all(STDOUT_FILENO, text, "standard output");
    }
    return inputs_.left_some_out() ? 1 : 0;
  }

 private:
  static std::string heading(const code::FunctionKey& key, code::Cost cost, const Event& event,
                             int64_t whole) {
    std::string text = key.name;
    for (const std::string& part : {key.object.value_or(""), key.file}) {
      if (!part.empty()) text += "  " + part;
    }
    return fmt::format(
        "{}\n{}{}, {} of all; {} self. Shares below are of this function's total.\n", text,
        formats::event_prefix(event), formats::format_amount(cost.total, event.unit),
        formats::format_share(cost.total, whole), formats::format_value(cost.self, event.unit));
  }

  std::string body(const code::Listing& listing, const code::ListingCosts& costs) const {
    std::string text;
    for (const std::string& note : listing.notes) text += note + '\n';
    const auto add = [&](const std::vector<code::TextRow>& rows) {
      if (!rows.empty()) text += '\n';
      for (const code::TextRow& row : rows) text += row.text + '\n';
    };
    const code::Folding folding = shows_all_ ? code::Folding::none : code::Folding::if_long;
    add(source_rows(listing, costs, folding));
    if (!hides_instructions_) add(instruction_rows(listing, costs, folding));
    return text;
  }

  std::vector<std::string> paths_;
  std::string function_;
  std::string event_;
  bool shows_all_ = false;
  bool hides_instructions_ = false;
  bool as_json_ = false;
  code::Options options_;
  InputFiles inputs_;
};

}  // namespace

std::unique_ptr<Command> make_annotate() { return std::make_unique<Annotate>(); }

}  // namespace unspool::cli
