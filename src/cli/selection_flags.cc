#include "cli/selection_flags.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/units.h"

namespace unspool::cli {

void add_selection_flags(Syntax& syntax, profile::Selection& selection) {
  syntax.repeated("--focus", "REGEX", "Keep only stacks with a frame that matches",
                  [&](const std::string& text) { selection.focus.emplace_back(text); });
  syntax.repeated("--ignore", "REGEX", "Leave out stacks with a frame that matches",
                  [&](const std::string& text) { selection.ignore.emplace_back(text); });
  syntax.repeated("--hide", "REGEX", "Give the cost of matching frames or objects to their callers",
                  [&](const std::string& text) { selection.hide.emplace_back(text); });
  syntax.flag("--own-code", "Give the cost of system and standard libraries to their callers",
              selection.hides_system_code);
  syntax.option("--thread", "REGEX", "Keep only threads whose 'process/thread TID' matches",
                [&](const std::string& text) { selection.thread.emplace(text); });
  syntax.repeated("--where", "KEY=VALUE", "Keep only samples with this label",
                  [&](const std::string& text) {
                    const size_t equals = text.find('=');
                    if (equals == 0 || equals == std::string::npos) {
                      throw Error(ErrorKind::usage, "'{}' is not KEY=VALUE", text);
                    }
                    selection.labels[text.substr(0, equals)].insert(text.substr(equals + 1));
                  });
}

void add_time_range_flags(Syntax& syntax, profile::Selection& selection) {
  const auto bound = [&selection](std::optional<int64_t>& time) {
    return [&selection, &time](const std::string& text) {
      time = parse_duration(text);
      if (selection.from_ns.value_or(0) >= selection.to_ns.value_or(INT64_MAX)) {
        throw Error(ErrorKind::usage, "the range is empty: --to must be later than --from");
      }
    };
  };
  syntax.option("--from", "TIME", "Keep samples from this long after the start, such as 1.5s",
                bound(selection.from_ns));
  syntax.option("--to", "TIME", "Keep samples until this long after the start",
                bound(selection.to_ns));
}

void add_rows_flag(Syntax& syntax, std::string help, size_t& rows) {
  syntax.option("-n,--rows", "COUNT", std::move(help), [&rows](const std::string& text) {
    rows = parse_count(text, 0, UINT32_MAX);
    if (rows == 0) rows = SIZE_MAX;
  });
}

double parse_percent(std::string_view text) {
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  double value = -1;
  const char* const end = std::from_chars(digits.begin(), digits.end(), value).ptr;
  if (end == digits.end() && value >= 0 && value <= 100) return value;
  throw Error(ErrorKind::usage, "'{}' is not a percentage from 0 to 100", text);
}

size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* const found = std::ranges::find(choices, text);
  if (found != choices.end()) return found - choices.begin();
  std::string list;
  for (const std::string_view choice : choices)
    list.append(list.empty() ? "" : ", ").append(choice);
  throw Error(ErrorKind::usage, "'{}' is not one of {}", text, list);
}

}  // namespace unspool::cli
