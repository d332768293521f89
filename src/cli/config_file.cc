#include "cli/config_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"
#include "formats/text_lines.h"

namespace unspool::cli {
namespace {

using formats::trim_blanks;

auto has_key(std::string_view key) {
  return [key](const Syntax::Option& option) {
    const size_t dashes = option.names.find("--");
    return dashes != std::string::npos && option.names.substr(dashes + 2) == key;
  };
}

// Without its quotes, or a comment after it.
std::string value_in(std::string_view text) {
  if (text.starts_with('"') || text.starts_with('\'')) {
    const size_t end = text.find(text[0], 1);
    const std::string_view rest =
        end == std::string_view::npos ? "?" : trim_blanks(text.substr(end + 1));
    if (rest.empty() || rest.starts_with('#')) return std::string(text.substr(1, end - 1));
    throw Error(ErrorKind::usage, "a value that starts with a quote must end with it");
  }
  if (text.starts_with('#')) return "";
  return std::string(trim_blanks(text.substr(0, std::min(text.find(" #"), text.find("\t#")))));
}

bool parse_switch(const std::string& value) {
  const std::string word = absl::AsciiStrToLower(value);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw Error(ErrorKind::usage, "'{}' is neither true nor false", value);
}

// Messages quote no whole line, which may hold a header's secret.
void apply_line(std::string_view line, std::span<const Syntax::Option> options,
                std::set<std::string>& seen) {
  const size_t equals = line.find('=');
  const std::string key(trim_blanks(line.substr(0, equals)));
  const auto is_in_key = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (equals == std::string_view::npos || !std::ranges::all_of(key, is_in_key)) {
    throw Error(ErrorKind::usage, "expected KEY = VALUE")
        .with_remedy("write a line like 'interval = 10s', or start a comment with #");
  }
  const auto option = std::ranges::find_if(options, has_key(key));
  if (option == options.end()) {
    throw Error(ErrorKind::usage, "there is no key '{}'", key)
        .with_remedy("the keys are the long flags in --help, without their dashes");
  }
  try {
    if (!seen.insert(key).second && option->count != Syntax::Count::any) {
      throw Error(ErrorKind::usage, "it is given twice");
    }
    const std::string value = value_in(trim_blanks(line.substr(equals + 1)));
    if (value.empty()) throw Error(ErrorKind::usage, "it has no value");
    if (!option->value_name.empty() || parse_switch(value)) option->take(value);
  } catch (const Error& error) {
    throw error.within(key);
  }
}

}  // namespace

void apply_config(std::string_view text, std::span<const Syntax::Option> options) {
  std::set<std::string> seen;
  for (formats::TextLines lines(text); lines.next();) {
    if (lines.line().empty() || lines.line().starts_with('#')) continue;
    try {
      apply_line(lines.line(), options, seen);
    } catch (const Error& error) {
      throw error.within(fmt::format("line {}", lines.number()));
    }
  }
}

void add_config_flag(Syntax& syntax) {
  syntax.option("--config", "FILE", "Read 'key = value' lines, whose keys are these flags",
                [options = syntax.options](const std::string& path) {
                  const std::string text = read_file(path, kMiB);
                  try {
                    apply_config(text, options);
                  } catch (const Error& error) {
                    throw error.within(path);
                  }
                });
  // Options are applied in the order in which they are declared.
  std::ranges::rotate(syntax.options, syntax.options.end() - 1);
}

Syntax::Option* find_option(Syntax& syntax, std::string_view key) {
  const auto option = std::ranges::find_if(syntax.options, has_key(key));
  return option == syntax.options.end() ? nullptr : &*option;
}

}  // namespace unspool::cli
