#include "cli/parse.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/error.h"
#include "cli/mistakes.h"

namespace unspool::cli {
namespace {

void declare(CLI::App& app, const Syntax::Option& option) {
  using Count = Syntax::Count;
  if (!option.optional_value.empty()) {
    // The braces give the flag's value for when it has none.
    app.add_flag(option.names + "{-}", option.help)
        ->each([&option](const std::string& value) { option.take(value == "-" ? "" : value); })
        ->option_text(fmt::format("[={}]", option.optional_value));
    return;
  }
  if (option.value_name.empty()) {
    app.add_flag_callback(option.names, [&option] { option.take(""); }, option.help);
    return;
  }
  const bool positional = !option.names.starts_with('-');
  const auto take_all = [&option](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) option.take(value);
    } catch (const Error& error) {
      throw error.within(option.names.substr(option.names.rfind(',') + 1));
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.names, take_all, option.help);
  if (!positional) added->option_text(option.value_name);
  if (option.count == Count::any || option.count == Count::at_least_one ||
      option.count == Count::list) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (positional || option.count == Count::list) added->expected(1, -1)->allow_extra_args();
  }
  added->required(option.count == Count::one || option.count == Count::at_least_one);
}

std::string examples_text(const Syntax& syntax) {
  std::string text = "Examples:";
  for (const std::string& example : syntax.examples) text += "\n  " + example;
  return text;
}

// "help record" is "record --help". "help" alone, or nothing at all, is "--help".
void spell_help_as_flag(std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() != "help") return;
  const bool names_command =
      arguments.size() > 1 && arguments[1] != "help" && !arguments[1].starts_with('-');
  arguments = names_command ? std::vector<std::string>{arguments[1]} : std::vector<std::string>{};
  arguments.emplace_back("--help");
}

}  // namespace

Syntax full_syntax(Command& command, Verbosity& verbosity) {
  Syntax syntax = command.syntax();
  syntax.flag("-v,--verbose", "Say what Unspool is doing", verbosity.verbose);
  syntax.flag("--debug", "Also show libbpf's and the verifier's logs, and map sizes",
              verbosity.debug);
  return syntax;
}

Invocation parse(std::vector<std::string> arguments,
                 std::span<const std::unique_ptr<Command>> commands) {
  CLI::App app("Shows where programs spend their time, with whole stacks.", "unspool");
  app.set_version_flag("--version", "unspool " UNSPOOL_VERSION);
  app.require_subcommand(0, 1);

  Invocation invocation;
  Verbosity verbosity;
  std::vector<Syntax> syntaxes;
  syntaxes.reserve(commands.size());  // The parser's callbacks point into it.
  for (const auto& command : commands) {
    const Syntax& syntax = syntaxes.emplace_back(full_syntax(*command, verbosity));
    CLI::App& parser = *app.add_subcommand(syntax.name, syntax.summary);
    parser.footer(examples_text(syntax));
    for (const Syntax::Option& option : syntax.options) declare(parser, option);
  }

  spell_help_as_flag(arguments);
  std::string help = "unspool --help";
  const auto syntax = std::ranges::find(syntaxes, arguments.front(), &Syntax::name);
  if (syntax != syntaxes.end()) {
    check_arguments(arguments, *syntax);
    invocation.command = commands[syntax - syntaxes.begin()].get();
    invocation.can_capture = syntax->command != nullptr;
    invocation.error_status = syntax->error_status;
    help = fmt::format("unspool {} --help", syntax->name);
    const auto dashes = std::ranges::find(arguments, "--");
    if (syntax->command != nullptr && dashes != arguments.end()) {
      syntax->command->assign(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
  } else if (app.get_option_no_throw(arguments.front()) == nullptr) {
    throw unknown_command(arguments, syntaxes);
  }

  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::usage, "{}", error.what()).with_remedy(fmt::format("see '{}'", help));
  }
  if (verbosity.verbose) invocation.detail = Severity::verbose;
  if (verbosity.debug) invocation.detail = Severity::debug;
  return invocation;
}

}  // namespace unspool::cli
