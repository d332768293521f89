#include "cli/view_source.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"

namespace unspool::cli {
namespace {

using profile::Profile;

constexpr uint64_t kTakeEveryNs = 500 * kMillisecond;
constexpr uint64_t kMemoryBudget = 256 * kMiB;

void note_when_given(Syntax::Option& option, std::string& given) {
  option.take = [take = std::move(option.take), name = option.names, &given](const auto& text) {
    given = name.substr(name.rfind(',') + 1);
    take(text);
  };
}

}  // namespace

void ViewFlags::declare(Syntax& syntax) {
  syntax.positional("FILE", "A profile, as for report, instead of a target; - is standard input",
                    Syntax::Count::any, append(paths));
  const size_t first_of_target = syntax.options.size();
  target.declare_events(syntax);
  target.declare(syntax);
  const size_t first_of_inputs = syntax.options.size();
  inputs.declare(syntax);
  constexpr std::array<std::string_view, 4> kOfFiles{"--from", "--to", "--since", "--until"};
  for (size_t i = first_of_target; i < syntax.options.size(); ++i) {
    Syntax::Option& option = syntax.options[i];
    if (i < first_of_inputs) note_when_given(option, given_target_flag_);
    if (std::ranges::count(kOfFiles, option.names) > 0) note_when_given(option, given_file_flag_);
  }
  outputs.declare(syntax);
}

void ViewFlags::check() const {
  if (paths.empty() != target.has_target()) {
    throw Error(ErrorKind::usage, "there is {}",
                paths.empty() ? "nothing to show" : "both a file and a target")
        .with_remedy("give either FILE, or one of -- COMMAND, -p PID, --cgroup PATH and -a");
  }
  if (const std::string& flag = paths.empty() ? given_file_flag_ : given_target_flag_;
      !flag.empty()) {
    throw Error(ErrorKind::usage, "{} does not apply to a {}", flag,
                paths.empty() ? "target" : "file");
  }
}

ViewSource::ViewSource(ViewFlags& flags, Log& log, int command_output)
    : flags_(flags), log_(log), budget_(kMemoryBudget) {
  flags.outputs.open(flags.inputs.symbol_options());
  flags.paths.empty() ? open_target(command_output) : open_files();
}

void ViewSource::open_files() {
  Profile profile = with_groups(flags_.inputs.read(flags_.paths, log_));
  shown_ = flags_.outputs.shown(profile.events);
  flags_.outputs.write_grouped(profile, log_);
  profile_.emplace(std::move(profile), ui::Stage::file);
  control_.emplace();
}

void ViewSource::open_target(int command_output) {
  Settings settings = flags_.target.settings(flags_.inputs.symbol_options(), log_);
  settings.options.target.launch.output = command_output;
  settings.options.target.launch.output_to_stderr = flags_.outputs.writes_standard_output();
  settings.options.forgets_stacks = true;
  settings.options.keeps_one_clock = true;
  settings.symbols.is_short_of_memory = [this] { return budget_.is_tight(); };
  agent::keep_allocator_lean();
  if (!flags_.outputs.paths().empty()) whole_.emplace(log_);
  control_.emplace();
  const std::span<const profile::Event> events = profiler_.emplace(settings).events();
  shown_ = flags_.outputs.shown(events);
  profile_.emplace(Profile{.events = {events.begin(), events.end()}}, ui::Stage::live);
}

int ViewSource::run(const std::function<void()>& on_lingering) {
  const int status = profiler_ ? capture() : int{flags_.inputs.left_some_out()};
  if (profiler_ && on_lingering && !control_->wait_for_user(0)) on_lingering();
  control_->wait_for_user();
  return status;
}

int ViewSource::capture() {
  control_->start(*profiler_, flags_.target.duration_ns());
  do {
    take_latest(false);
  } while (!control_->wait(kTakeEveryNs));
  control_->stop();
  take_latest(true);
  if (whole_) flags_.outputs.write_grouped(std::move(*whole_).finish(), log_);
  whole_.reset();
  agent::return_free_memory();
  profile_->end();
  control_->check();

  const int status = control_->exit_status(log_);
  if (status != 0) log_.notice("the command exited with status {}", status);
  return status;
}

void ViewSource::take_latest(bool is_last) {
  Profile latest = with_groups(select(profiler_->take(), flags_.inputs.selection()));
  if (whole_) whole_->add(latest, is_last);
  const uint64_t generation = profile_->status().generation;
  profile_->append(std::move(latest));
  if (profile_->status().generation == generation) return;
  agent::return_free_memory();
  log_.notice("to keep within {}, the view now has a coarser past; -o files have all of it",
              format_size(budget_.bytes()));
}

Profile ViewSource::with_groups(Profile profile) const {
  return flags_.outputs.groups().empty() ? std::move(profile)
                                         : grouped(profile, flags_.outputs.groups());
}

}  // namespace unspool::cli
