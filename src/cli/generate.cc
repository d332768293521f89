#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "cli/manual.h"
#include "cli/parse.h"

namespace unspool::cli {
namespace {

class Generate final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "generate",
        .summary = "Print the man page, or completions for a shell",
        .examples = {"unspool generate man | man -l -", "source <(unspool generate bash)"}};
    syntax.positional("WHAT", "man, bash, zsh or fish", Syntax::Count::one, store(what_));
    return syntax;
  }

  int run(Log& /*log*/) override {
    const auto write = what_ == "man"    ? man_page
                       : what_ == "bash" ? bash_completions
                       : what_ == "zsh"  ? zsh_completions
                       : what_ == "fish" ? fish_completions
                                         : nullptr;
    if (write == nullptr) {
      throw Error(ErrorKind::usage, "can't generate '{}'", what_)
          .with_remedy("choose man, bash, zsh or fish");
    }
    const auto commands = all_commands();
    Verbosity unused;
    std::vector<Syntax> syntaxes;
    syntaxes.reserve(commands.size());
    for (const auto& command : commands) syntaxes.push_back(full_syntax(*command, unused));
    write_all(STDOUT_FILENO, write(syntaxes), "standard output");
    return 0;
  }

 private:
  std::string what_;
};

}  // namespace

std::unique_ptr<Command> make_generate() { return std::make_unique<Generate>(); }

}  // namespace unspool::cli
