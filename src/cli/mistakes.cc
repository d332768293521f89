#include "cli/mistakes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "base/byte_reader.h"
#include "base/file.h"
#include "probes/syntax/suggest.h"
#include "process/child.h"

namespace unspool::cli {
namespace {

using Words = std::span<const std::string>;

// Each word after a space, quoted so that it can be pasted into a shell.
std::string typed(Words words) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-_./:=,@%+").find(c) != std::string::npos;
  };
  std::string text;
  for (const std::string& word : words) {
    text += !word.empty() && std::ranges::all_of(word, is_plain)
                ? " " + word
                : " '" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
  }
  return text;
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// The content decides, because on some file systems every profile counts as executable.
bool is_program(const std::string& word) {
  try {
    const UniqueFd file = open_regular_file(exists(word) ? word : process::find_executable(word));
    std::array<uint8_t, 4> start{};
    return read_exactly(file.get(), 0, start) &&
           (as_text(start).starts_with("#!") || as_text(start) == "\177ELF");
  } catch (const Error&) {
    return false;
  }
}

bool is_number(const std::string& word) {
  return !word.empty() && std::ranges::all_of(word, absl::ascii_isdigit);
}

std::vector<std::string> names_of(const Syntax::Option& option) {
  return absl::StrSplit(option.names, ',');
}

const Syntax::Option* option_named(const Syntax& command, const std::string& name) {
  const auto found = std::ranges::find_if(command.options, [&](const Syntax::Option& option) {
    return std::ranges::count(names_of(option), name) > 0;
  });
  return found == command.options.end() ? nullptr : &*found;
}

Error unknown_option(const std::string& name, const Syntax& command) {
  probes::Suggestions nearest(name);
  for (const Syntax::Option& option : command.options) {
    for (const std::string& each : names_of(option)) {
      if (name.starts_with("--") && each.starts_with("--")) nearest.consider(each);
    }
  }
  return Error(ErrorKind::usage, "{} has no option {}", command.name, name)
      .with_remedy(nearest.text_or(fmt::format("see 'unspool {} --help'", command.name)));
}

// Whether the word after `word`, which is one or more options, is the value of the last of them.
bool takes_next_word(const std::string& word, const Syntax& command) {
  const auto takes_value = [&](const std::string& name) {
    const Syntax::Option* option = option_named(command, name);
    if (option == nullptr) throw unknown_option(name, command);
    return !option->value_name.empty();
  };
  if (word.starts_with("--")) {
    const std::string name = word.substr(0, word.find('='));
    return takes_value(name) && name == word;
  }
  for (size_t at = 1; at < word.size(); ++at) {
    if (takes_value({'-', word[at]})) return at + 1 == word.size();
  }
  return false;
}

// `arguments[at]` is neither an option nor an option's value.
void check_plain_word(Words arguments, size_t at, const Syntax& command) {
  const std::string& word = arguments[at];
  const bool takes_plain_words = std::ranges::any_of(
      command.options, [](const Syntax::Option& option) { return !option.names.starts_with('-'); });
  const bool has_dashes = std::ranges::count(arguments, "--") > 0;
  const std::string before = "unspool" + typed(arguments.first(at));
  const std::string rest = typed(arguments.subspan(at));
  if (is_number(word) && !exists(word) && !has_dashes) {
    throw Error(ErrorKind::usage, "a process to watch goes after -p")
        .with_remedy(fmt::format("try: {} -p{}", before, rest));
  }
  // With "--" further on, the word is more likely a stray value than the program.
  if (!is_program(word) && (takes_plain_words || has_dashes)) return;
  throw Error(ErrorKind::usage, "a command to run goes after '--'")
      .with_remedy(fmt::format("try: {} --{}", before, rest));
}

}  // namespace

Error unknown_command(Words arguments, std::span<const Syntax> commands) {
  const std::string& first = arguments.front();
  const auto is_command = [&](const std::string& word) {
    return std::ranges::count(commands, word, &Syntax::name) > 0;
  };
  if (first.starts_with('-')) {
    const auto dashes = std::ranges::find(arguments, "--");
    const auto named = std::find_if(arguments.begin(), dashes, is_command);
    const std::string line = named == dashes ? "record" + typed(arguments)
                                             : *named + typed({arguments.begin(), named}) +
                                                   typed({named + 1, arguments.end()});
    return Error(ErrorKind::usage, "the name of a command must come first")
        .with_remedy("try: unspool " + line);
  }

  probes::Suggestions nearest(first);
  for (const Syntax& command : commands) nearest.consider(command.name);
  nearest.consider("help");
  std::string remedy = first.find('/') == std::string::npos ? nearest.text_or("") : "";
  std::string other;
  if (is_program(first) || (first.find('/') != std::string::npos && !exists(first))) {
    other = "to profile it: unspool record --" + typed(arguments);
  } else if (remedy.empty() && exists(first)) {
    other = "to read it: unspool report" + typed(arguments);
  } else if (is_number(first)) {
    other = "to profile that process: unspool record -p" + typed(arguments);
  }
  remedy += (remedy.empty() || other.empty() ? "" : "\n  ") + other;
  return Error(ErrorKind::usage, "there is no command '{}'", first)
      .with_remedy(remedy.empty() ? "see 'unspool --help'" : remedy);
}

void check_arguments(Words arguments, const Syntax& command) {
  for (size_t at = 1; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (word == "--" || word == "-h" || word == "--help") return;
    if (word.size() > 1 && word.starts_with('-')) {
      at += takes_next_word(word, command) ? 1 : 0;
    } else if (command.command != nullptr) {
      check_plain_word(arguments, at, command);
    }
  }
}

}  // namespace unspool::cli
