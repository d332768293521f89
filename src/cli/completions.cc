#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "cli/manual.h"
#include "perf/counter.h"

namespace unspool::cli {
namespace {

using Words = std::vector<std::string>;

// None for a positional argument.
Words flags_of(const Syntax::Option& option) {
  return option.names.starts_with('-') ? absl::StrSplit(option.names, ',') : Words();
}

// The words that its value can be, if they can be listed.
std::string choices_for(const Syntax::Option& option) {
  if (option.value_name == "EVENT") {
    return "cpu off-cpu wall contention critical-path alloc leaks growth peak " +
           absl::StrJoin(perf::counter_names(), " ");
  }
  if (option.value_name.find('|') == std::string::npos) return "";
  return absl::StrReplaceAll(option.value_name, {{"|", " "}});
}

bool takes_path(const Syntax::Option& option) {
  return option.value_name == "FILE" || option.value_name == "DIR" || option.value_name == "PATH";
}

std::string zsh_quoted(const std::string& text) {
  return absl::StrReplaceAll(
      text, {{"'", "'\\''"}, {"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
}

std::string fish_quoted(const std::string& text) {
  return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

}  // namespace

std::string bash_completions(std::span<const Syntax> commands) {
  Words names;
  std::string values;
  std::string flags;
  for (const Syntax& command : commands) {
    names.push_back(command.name);
    std::string all = "--help";
    for (const Syntax::Option& option : command.options) {
      for (const std::string& flag : flags_of(option)) {
        all += " " + flag;
        if (const std::string choices = choices_for(option); !choices.empty()) {
          values += fmt::format("    '{} {}') words='{}' ;;\n", command.name, flag, choices);
        }
      }
    }
    flags += fmt::format("    {}) words='{}' ;;\n", command.name, all);
  }
  return fmt::format(R"(_unspool() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  [[ $word == -* ]] && case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _unspool unspool
)",
                     values, flags, absl::StrJoin(names, " "));
}

std::string zsh_completions(std::span<const Syntax> commands) {
  std::string names;
  std::string cases;
  for (const Syntax& command : commands) {
    names += fmt::format(" \\\n    '{}[{}]'", command.name, zsh_quoted(command.summary));
    cases += fmt::format("  {}) _arguments -S '*:file:_files'", command.name);
    for (const Syntax::Option& option : command.options) {
      const std::string choices = choices_for(option);
      const std::string action = !choices.empty()     ? "(" + choices + ")"
                                 : takes_path(option) ? "_files"
                                                      : " ";
      const std::string value =
          option.value_name.empty() ? "" : ":" + zsh_quoted(option.value_name) + ":" + action;
      for (const std::string& flag : flags_of(option)) {
        cases += fmt::format(" \\\n    '*{}[{}]{}'", flag, zsh_quoted(option.help), value);
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef unspool
if ((CURRENT == 2)); then
  _values command{}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_completions(std::span<const Syntax> commands) {
  std::string text;
  for (const Syntax& command : commands) {
    text += fmt::format("complete -c unspool -f -n __fish_use_subcommand -a {} -d {}\n",
                        command.name, fish_quoted(command.summary));
    for (const Syntax::Option& option : command.options) {
      if (flags_of(option).empty()) continue;
      text += fmt::format("complete -c unspool -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& flag : flags_of(option)) {
        text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      }
      if (!option.value_name.empty()) {
        text += takes_path(option) ? " -r" : " -x -a " + fish_quoted(choices_for(option));
      }
      text += " -d " + fish_quoted(option.help) + '\n';
    }
  }
  return text;
}

}  // namespace unspool::cli
