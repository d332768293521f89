#include "probes/syntax/probe_syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "probes/syntax/suggest.h"

namespace unspool::probes {
namespace {

struct KindSyntax {
  std::string_view word;
  ProbeKind kind;
  bool on_return;
  size_t least_parts;
  size_t most_parts;
  std::string_view form;
};

constexpr std::array<KindSyntax, 8> kKinds{{
    {"kprobe", ProbeKind::kprobe, false, 1, 1, "FUNCTION"},
    {"kretprobe", ProbeKind::kprobe, true, 1, 1, "FUNCTION"},
    {"tracepoint", ProbeKind::tracepoint, false, 2, 2, "GROUP:NAME"},
    {"rawtracepoint", ProbeKind::raw_tracepoint, false, 1, 1, "NAME"},
    {"syscall", ProbeKind::syscall, false, 1, 1, "NAME"},
    {"uprobe", ProbeKind::uprobe, false, 1, 2, "[OBJECT:]FUNCTION"},
    {"uretprobe", ProbeKind::uprobe, true, 1, 2, "[OBJECT:]FUNCTION"},
    {"usdt", ProbeKind::usdt, false, 2, 3, "[OBJECT:]PROVIDER:NAME"},
}};

bool is_space(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

size_t skip_spaces(std::string_view text, size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

const KindSyntax* find_kind(std::string_view word) {
  const auto* found = std::ranges::find(kKinds, word, &KindSyntax::word);
  return found == kKinds.end() ? nullptr : found;
}

// Whether the fields, the condition or the end of the text come next.
bool probe_ends_at(std::string_view text, size_t at) {
  const size_t next = skip_spaces(text, at);
  if (next == text.size() || text[next] == '{') return true;
  const std::string_view rest = text.substr(next);
  return next > at && rest.starts_with("if") &&
         (rest.size() == 2 || is_space(rest[2]) || rest[2] == '(' || rest[2] == '!');
}

// Returns the offset just past the regex at `begin`, or none if there is no regex. A path begins
// with a slash too, but only in a regex does the next slash end the probe.
std::optional<size_t> regex_end(std::string_view text, size_t begin) {
  if (!text.substr(begin).starts_with('/')) return std::nullopt;
  for (size_t at = begin + 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '/') {
      return probe_ends_at(text, at + 1) ? std::optional(at + 1) : std::nullopt;
    }
  }
  return std::nullopt;
}

// Returns the end of the colon-separated part of a probe that starts at `at`. Names hold colons and
// braces of their own, which end nothing: "a::b", "f[abi:cxx11]", "main::{closure#0}".
size_t part_end(std::string_view text, size_t at) {
  int depth = 0;
  while (at < text.size() && (depth > 0 || !probe_ends_at(text, at))) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("::{")) {
      ++depth;
      at += 3;
    } else if (rest.starts_with("::")) {
      at += 2;
    } else if (rest.starts_with("[abi:")) {
      at += 5;
    } else if (rest[0] == ':' && depth == 0) {
      break;
    } else {
      if (depth > 0) depth += static_cast<int>(rest[0] == '{') - static_cast<int>(rest[0] == '}');
      ++at;
    }
  }
  return at;
}

std::optional<uint64_t> whole_number(std::string_view text) {
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, hex ? 16 : 10);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string_view slice(std::string_view text, Span span) {
  return text.substr(span.begin, span.end - span.begin);
}

const KindSyntax& parse_kind(std::string_view text, Span span) {
  const std::string_view word = slice(text, span);
  const KindSyntax* syntax = find_kind(word);
  if (syntax != nullptr && span.end < text.size()) return *syntax;
  Suggestions near(word);
  for (const KindSyntax& kind : kKinds) near.consider(kind.word);
  const std::string_view name = word.substr(0, word.find_first_of(" {"));
  const std::string remedy =
      span.end < text.size() && name == word
          ? "the kinds are kprobe, kretprobe, tracepoint, rawtracepoint, syscall, uprobe, "
            "uretprobe and usdt"
          : fmt::format(
                "write uprobe:{0} for a program's function, kprobe:{0} for the kernel's, "
                "or syscall:{0}",
                name);
  throw mistake_at(text, span, "a probe begins with its kind and a colon")
      .with_remedy(near.text_or(remedy));
}

void take_line(std::string_view text, std::vector<Span>& parts, Probe& probe) {
  const auto line = whole_number(slice(text, parts.back()));
  if (!line || parts.size() < 2) return;
  if (*line == 0 || *line > INT32_MAX) throw mistake_at(text, parts.back(), "no such line");
  if (probe.on_return) throw mistake_at(text, parts.back(), "a line does not return");
  probe.line = static_cast<uint32_t>(*line);
  parts.pop_back();
}

void take_offset(std::string_view text, Span name, Probe& probe) {
  const size_t plus = probe.name.rfind('+');
  if (plus == std::string::npos || plus == 0) return;
  const auto offset = whole_number(std::string_view(probe.name).substr(plus + 1));
  if (!offset) return;
  if (probe.kind != ProbeKind::uprobe || probe.on_return) {
    throw mistake_at(text, {name.begin + plus, name.end}, "only a uprobe takes an offset");
  }
  probe.offset = *offset;
  probe.name.resize(plus);
}

}  // namespace

std::pair<Probe, size_t> parse_leading_probe(std::string_view text) {
  if (text.size() > kMaxRequestLength) {
    throw Error(ErrorKind::usage, "a probe may be at most {} bytes long", kMaxRequestLength);
  }
  const size_t begin = skip_spaces(text, 0);
  size_t at = std::min(text.find(':'), text.size());
  const KindSyntax& syntax = parse_kind(text, {begin, at});
  const std::string form = fmt::format("write {}:{}", syntax.word, syntax.form);

  Probe probe{.kind = syntax.kind, .on_return = syntax.on_return};
  std::vector<Span> parts;
  while (at < text.size() && text[at] == ':') {
    const auto regex = regex_end(text, at + 1);
    probe.is_regex = regex.has_value();
    parts.push_back({at + 1, regex ? *regex : part_end(text, at + 1)});
    at = parts.back().end;
    if (at == parts.back().begin) {
      throw mistake_at(text, parts.back(), "a name is missing").with_remedy(form);
    }
  }
  if (probe.kind == ProbeKind::uprobe) take_line(text, parts, probe);
  if (parts.size() < syntax.least_parts || parts.size() > syntax.most_parts) {
    throw mistake_at(text, {parts.front().begin, at},
                     parts.size() < syntax.least_parts ? "a part is missing" : "too many parts")
        .with_remedy(form);
  }

  probe.text = slice(text, {begin, at});
  const Span name = parts.back();
  probe.name = slice(text, probe.is_regex ? Span{name.begin + 1, name.end - 1} : name);
  if (!probe.is_regex && probe.line == 0) take_offset(text, name, probe);
  if (syntax.least_parts == 2) probe.group = slice(text, parts[parts.size() - 2]);
  if (parts.size() > syntax.least_parts) probe.object = slice(text, parts.front());
  return {probe, at};
}

std::string probe_named(const Probe& probe, std::string_view site) {
  return fmt::format("{}:{}{}{}", probe.text.substr(0, probe.text.find(':')), probe.object,
                     probe.object.empty() ? "" : ":", site);
}

Probe parse_probe(std::string_view text) {
  auto [probe, end] = parse_leading_probe(text);
  if (const size_t rest = skip_spaces(text, end); rest != text.size()) {
    throw mistake_at(text, {rest, text.size()},
                     "expected only a probe, without fields or a condition");
  }
  return std::move(probe);
}

Error mistake_at(std::string_view text, Span span, std::string_view message) {
  const auto columns = [](std::string_view part) {
    return static_cast<size_t>(
        std::ranges::count_if(part, [](char c) { return (c & 0xc0) != 0x80; }));
  };
  std::string line(text);
  std::ranges::replace_if(line, is_space, ' ');
  return {ErrorKind::usage,
          "{}\n  {}\n  {}{}",
          message,
          line,
          std::string(columns(text.substr(0, span.begin)), ' '),
          std::string(std::max<size_t>(columns(slice(text, span)), 1), '^')};
}

}  // namespace unspool::probes
