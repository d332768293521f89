#include "ui/top/top.h"

#include <mutex>

#include "base/error.h"
#include "base/worker.h"
#include "cli/selection_flags.h"
#include "cli/view_source.h"
#include "ui/command_output.h"

namespace unspool::cli {
namespace {

// While the screen is taken, messages go to its Output tab; warnings and notices are repeated
// after.
class HeldMessages {
 public:
  HeldMessages(Log& real, ui::OutputLog& output) : real_(real), output_(output) {}

  void write(Severity severity, std::string_view text) {
    constexpr size_t kMostHeld = 100;
    const std::scoped_lock lock(mutex_);
    if (!is_holding_) return real_.write(severity, text);
    if (severity == Severity::progress) return;
    output_.add_message(
        fmt::format("unspool: {}{}", severity == Severity::warning ? "warning: " : "", text));
    if (severity <= Severity::notice && held_.size() < kMostHeld)
      held_.emplace_back(severity, text);
  }

  void set_holding(bool is_holding) {
    const std::scoped_lock lock(mutex_);
    is_holding_ = is_holding;
    for (const auto& [severity, text] : std::exchange(held_, {})) real_.write(severity, text);
  }

 private:
  Log& real_;
  ui::OutputLog& output_;
  std::mutex mutex_;
  bool is_holding_ = false;
  std::vector<std::pair<Severity, std::string>> held_;
};

Severity detail_of(const Log& log) {
  if (log.shows(Severity::debug)) return Severity::debug;
  return log.shows(Severity::verbose) ? Severity::verbose : Severity::progress;
}

class Top final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "top",
                  .summary = "Show a target live, or a profile, in the terminal",
                  .examples = {"unspool top -a --mode decay", "unspool top profile.pb.gz",
                               "unspool top -o build.html -- make -j8"}};
    syntax.option(
        "--mode", "MODE",
        "For a target: accumulate (default), show the latest 2 s, or decay older samples",
        [this](const std::string& text) {
          mode_ = static_cast<ui::Mode>(parse_choice(text, {"accumulate", "latest", "decay"}));
        });
    flags_.declare(syntax);
    return syntax;
  }

  int run(Log& real_log) override {
    flags_.check();
    if (mode_ != ui::Mode::accumulate && !flags_.paths.empty()) {
      throw Error(ErrorKind::usage, "--mode does not apply to a file");
    }
    ui::Terminal terminal;
    ui::OutputLog output;
    HeldMessages messages(real_log, output);
    Log log(detail_of(real_log), std::bind_front(&HeldMessages::write, &messages));
    // The thread of `command_output` may ask `source` to end, so it has to be joined first.
    std::optional<ViewSource> source;
    ui::CommandOutput command_output;
    source.emplace(flags_, log, command_output.fd());
    command_output.start(output, [&] { source->request_end(); });

    messages.set_holding(true);
    const auto give_up_screen = [&] {
      terminal.leave();
      messages.set_holding(false);
      source->request_end();
    };
    const auto draw = [&](const std::stop_token& stop) {
      terminal.enter();
      ui::Top(terminal, source->profile(), output, {.event = source->shown(), .mode = mode_},
              flags_.outputs.code_options(), log)
          .run(stop);
      give_up_screen();
    };
    Worker screen;
    screen.start("unspool-screen", draw, give_up_screen);
    const int status = source->run();
    screen.request_stop();
    screen.join();
    screen.check();
    command_output.check();
    return status;
  }

 private:
  ui::Mode mode_ = ui::Mode::accumulate;
  ViewFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_top() { return std::make_unique<Top>(); }

}  // namespace unspool::cli
