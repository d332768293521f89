#include "formats/perf_script_lines.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/clock.h"
#include "formats/text_lines.h"

namespace unspool::formats::perf_script {
namespace {

constexpr std::string_view kUnknown = "[unknown]";

template <class Number>
std::optional<Number> to_number(std::string_view text, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return end == text.end() && error == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> to_time(std::string_view seconds, std::string_view fraction) {
  constexpr size_t kDigits = 9;
  std::string nanoseconds(fraction.substr(0, kDigits));
  nanoseconds.resize(kDigits, '0');
  const std::optional<uint32_t> whole = to_number<uint32_t>(seconds);
  if (!whole) return std::nullopt;
  return (*whole * kSecond) + to_number<uint32_t>(nanoseconds).value_or(0);
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text = trim_blanks(text.substr(0, text.size() - suffix.size()));
  return true;
}

// Takes " (PATH)" off the end. Both the path and the function before it may hold parentheses.
std::string_view take_object(std::string_view& text) {
  if (!text.ends_with(')')) return {};
  size_t depth = 0;
  size_t open = text.size();
  do {
    --open;
    depth += text[open] == ')' ? 1 : 0;
    depth -= text[open] == '(' ? 1 : 0;
  } while (depth > 0 && open > 0);
  if (depth > 0 || (open > 0 && text[open - 1] != ' ')) return {};
  const std::string_view object = text.substr(open + 1, text.size() - open - 2);
  text = trim_blanks(text.substr(0, open));
  return object;
}

}  // namespace

std::optional<Heading> Heading::parse(std::string_view line, bool is_between_samples) {
  // A thread's name may hold spaces and numbers, so the fields are found from the time or the
  // event.
  static const RE2 kWithTime(
      R"((.*?)\s*(?:(?:^|\s)(?:(-?\d+)/)?(-?\d+))?(?:\s*\[(-?\d+)\])?(?:^|\s+)(\d+)\.(\d+):)"
      R"((?:\s+(\d+)(?:\s|$))?\s*(?:(\S+):(?:\s|$))?\s*(.*))",
      RE2::Latin1);
  static const RE2 kWithoutTime(R"(([^;]*?)\s+(?:(-?\d+)/)?(-?\d+)(?:\s+\[(-?\d+)\])?()())"
                                R"((?:\s+(\d+))?(?:\s+(\S+):(?:\s+(.*))?)?)",
                                RE2::Latin1);
  if (!is_between_samples && line.find(": ") == line.npos && !line.ends_with(':')) return {};
  std::array<re2::StringPiece, 10> parts;
  const auto matches = [&](const RE2& pattern) {
    return pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::ANCHOR_BOTH, parts.data(),
                         parts.size());
  };
  if (!matches(kWithTime) && !(is_between_samples && matches(kWithoutTime))) return {};
  const auto part = [&](size_t index) {
    return std::string_view(parts[index].data(), parts[index].size());
  };
  return Heading{.thread_name = part(1),
                 .pid = to_number<uint32_t>(part(2)),
                 .tid = to_number<uint32_t>(part(3)).value_or(0),
                 .cpu = to_number<int16_t>(part(4)),
                 .time_ns = to_time(part(5), part(6)),
                 .period = to_number<int64_t>(part(7)).value_or(1),
                 .event = part(8),
                 .rest = part(9)};
}

std::optional<Frame> Frame::parse(std::string_view line) {
  const size_t gap = std::min(line.find_first_of(" \t"), line.size());
  const std::optional<uint64_t> address = to_number<uint64_t>(line.substr(0, gap), 16);
  if (!address) return std::nullopt;
  Frame frame{.address = *address, .function = trim_blanks(line.substr(gap))};
  frame.is_inlined = take_suffix(frame.function, "(inlined)");
  frame.object = take_object(frame.function);
  take_suffix(frame.object, "(deleted)");
  const size_t offset = frame.function.rfind("+0x");
  if (offset != line.npos && to_number<uint64_t>(frame.function.substr(offset + 3), 16)) {
    frame.function = frame.function.substr(0, offset);
  }
  for (const std::string_view version : {"@@", "@GLIBC"}) {
    frame.function = frame.function.substr(0, frame.function.find(version));
  }
  if (frame.function == kUnknown) frame.function = {};
  if (frame.object == kUnknown) frame.object = {};
  return frame;
}

std::optional<SourceLine> SourceLine::parse(std::string_view line) {
  SourceLine source{.is_inlined = take_suffix(line, "(inlined)")};
  // Without a line, perf prints the object and the address, as in "libc.so.6[1a40]".
  if (line.ends_with(']')) return source;
  const size_t colon = line.rfind(':');
  const auto number =
      colon != line.npos ? to_number<uint32_t>(line.substr(colon + 1)) : std::nullopt;
  if (!number) return std::nullopt;
  source.line = *number;
  if (source.line != 0) source.file = line.substr(0, colon);
  return source;
}

}  // namespace unspool::formats::perf_script
