#include "code/source_text.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace unspool::code {
namespace {

std::string shown_line(std::string_view raw) {
  constexpr size_t kLongest = 400;
  constexpr size_t kTabWidth = 4;
  std::string line;
  for (const char letter : raw.substr(0, kLongest)) {
    if (letter == '\t') {
      line.append(kTabWidth - (line.size() % kTabWidth), ' ');
    } else if (letter != '\f') {
      line += letter;
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return printable(line) + (raw.size() > kLongest ? "..." : "");
}

}  // namespace

std::vector<std::string> split_source(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\ufeff";
  if (text.find('\0') != text.npos) {
    throw Error(ErrorKind::bad_input, "it has zero bytes, as text in UTF-16 does")
        .with_remedy("save it as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(shown_line(text.substr(0, end)));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

size_t last_line_of(const std::vector<std::string>& lines, size_t first, size_t known) {
  if (first == 0 || first > known || known > lines.size()) return known;
  const auto indent_of = [&](size_t line) { return lines[line - 1].find_first_not_of(' '); };
  const size_t own = indent_of(first);
  const std::string& text = lines[known - 1];
  const bool is_closed =
      known > first || (text.find('{') != text.npos &&
                        std::ranges::count(text, '{') == std::ranges::count(text, '}'));
  if (is_closed && indent_of(known) <= own) return known;
  size_t last = known;
  for (size_t line = known + 1; line <= lines.size(); ++line) {
    if (lines[line - 1].empty()) continue;
    if (indent_of(line) > own) {
      last = line;
      continue;
    }
    const std::string_view word = std::string_view(lines[line - 1]).substr(indent_of(line));
    return indent_of(line) == own && (word.starts_with('}') || word == "end") ? line : last;
  }
  return last;
}

}  // namespace unspool::code
