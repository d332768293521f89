#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "formats/read.h"
#include "formats/text_lines.h"
#include "profile/builder.h"

namespace unspool::formats {
namespace {

using namespace profile;

struct Weight {
  long double value = 0;  // Holds every int64_t exactly.
  bool has_fraction() const { return value != std::floor(value); }
};

// Takes the number off the end of `line`, if it has one after a gap.
std::optional<Weight> take_weight(std::string_view& line) {
  const size_t start = line.find_last_not_of("0123456789.eE+") + 1;
  const std::string_view stack = trim_blanks(line.substr(0, start));
  if (stack.size() == start && start != 0) return std::nullopt;
  const std::string_view digits = line.substr(start);
  const auto parses = [&](auto& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  uint64_t whole = 0;
  double real = 0;
  if (!parses(whole) && !parses(real)) return std::nullopt;
  line = stack;
  return Weight{real != 0 || digits.find_first_of(".eE") != digits.npos
                    ? static_cast<long double>(real)
                    : static_cast<long double>(whole)};
}

// A spreadsheet puts quotes around a line that has a separator in it.
std::string_view unquoted(std::string_view line) {
  const bool quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  return quoted ? trim_blanks(line.substr(1, line.size() - 2)) : line;
}

// Calls `visit(stack, weight)` for each line that is not blank or a comment.
template <class Visit>
void for_each_stack(std::string_view text, const Visit& visit) {
  size_t count = 0;
  for (TextLines lines(text); lines.next();) {
    const std::string_view line = unquoted(lines.line());
    std::string_view stack = line;
    if (line.empty() || line.starts_with("# ")) continue;
    try {
      const std::optional<Weight> weight = take_weight(stack);
      if (!weight && line.starts_with('#')) continue;
      if (!weight) {
        constexpr size_t kShown = 60;
        throw Error(ErrorKind::bad_input, "'{}{}' does not end in a weight",
                    line.size() > kShown ? "..." : "",
                    printable(line.substr(line.size() - std::min(line.size(), kShown))))
            .with_remedy("folded lines look like 'main;parse;read 1234', with no sign or commas");
      }
      if (++count > kMostSamples) {
        throw Error(ErrorKind::bad_input, "over the limit of {} lines", format_count(kMostSamples));
      }
      visit(stack, *weight);
    } catch (const Error& error) {
      throw error.within(fmt::format("line {}", lines.number()));
    }
  }
}

// What only the whole file can tell.
struct Layout {
  bool two_columns = false;  // Before and after, as difffolded.pl writes.
  int scale = 1;             // Values are whole, so fractional weights are multiplied.
};

Layout find_layout(std::string_view text) {
  constexpr int kScaleForFractions = 1000;
  Layout layout;
  size_t lines = 0;
  size_t with_two = 0;
  for_each_stack(text, [&](std::string_view stack, Weight weight) {
    ++lines;
    with_two += take_weight(stack) && !stack.empty() ? 1 : 0;
    if (weight.has_fraction()) layout.scale = kScaleForFractions;
  });
  layout.two_columns = lines > 1 && with_two == lines;
  return layout;
}

class FoldedReader {
 public:
  Profile read(std::string_view text, Log& log) {
    const Layout layout = find_layout(text);
    Profile& profile = builder_.profile();
    profile.events = {{std::string(kAnonymousEvent)}};
    if (layout.two_columns) {
      profile.events = {{"after"}, {"before"}};
      log.notice("every line ends in two numbers: taking them for 'before' and 'after'");
    }
    if (layout.scale != 1) {
      log.warn("some weights have a fraction, so all are multiplied by {}", layout.scale);
    }
    builder_.intern(Thread{});
    for_each_stack(text, [&](std::string_view frames, Weight weight) {
      const std::optional<Weight> before = layout.two_columns ? take_weight(frames) : std::nullopt;
      const StackId stack = read_stack(frames);
      add(stack, 0, weight.value * layout.scale);
      if (before) add(stack, 1, before->value * layout.scale);
    });
    return std::move(profile);
  }

 private:
  void add(StackId stack, EventId event, long double weight) {
    const int64_t value = std::llround(std::min<long double>(weight, kMostTotalValue + 1));
    if (value != 0) builder_.add({.value = value, .stack = stack, .event = event});
  }

  StackId read_stack(std::string_view frames) {
    stack_.clear();
    // A location is a frame and the inlined ones after it; they are met innermost first.
    size_t end = frames.size();
    for (std::string_view rest = frames; !rest.empty() && stack_.size() <= kMostFramesInStack;) {
      const size_t start = rest.rfind(';') + 1;
      if (start == 0 || !rest.ends_with("_[i]")) {
        if (start != end) stack_.push_back(location(frames.substr(start, end - start)));
        end = start - 1;
      }
      rest = rest.substr(0, start == 0 ? 0 : start - 1);
    }
    return budget_.intern(builder_.profile(), stack_);
  }

  LocationId location(std::string_view frames) {
    const auto [entry, added] = locations_.try_emplace(frames);
    if (!added) return entry->second;
    Location location;
    const auto add_line = [&](std::string_view name) {
      location.lines.push_back({builder_.intern(Function{.name = std::string(name)})});
    };
    constexpr size_t kSuffixSize = 4;
    for (size_t gap = 0; (gap = frames.rfind(';')) != frames.npos; frames = frames.substr(0, gap)) {
      add_line(frames.substr(gap + 1, frames.size() - gap - 1 - kSuffixSize));
    }
    if (frames.ends_with("_[k]")) location.kind = FrameKind::kernel;
    if (frames.ends_with("_[j]")) location.kind = FrameKind::jit;
    if (location.kind != FrameKind::native) {
      frames.remove_suffix(kSuffixSize);
    } else if (frames.starts_with("[truncated")) {
      location.kind = FrameKind::marker;
    }
    add_line(frames);
    return entry->second = builder_.intern(location);
  }

  Builder builder_;
  StackBudget budget_;
  absl::flat_hash_map<std::string_view, LocationId> locations_;
  std::vector<LocationId> stack_;
};

}  // namespace

Profile parse_folded(std::string_view text, Log& log) {
  const std::optional<std::string> converted = utf8_from_utf16(text);
  return FoldedReader().read(converted ? std::string_view(*converted) : text, log);
}

}  // namespace unspool::formats
