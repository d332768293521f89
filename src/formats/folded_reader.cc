#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "formats/folded_weights.h"
#include "formats/read.h"
#include "formats/text_lines.h"
#include "profile/builder.h"
#include "profile/markers.h"

namespace unspool::formats {
namespace {

using namespace profile;

// A spreadsheet puts quotes around a line that has a separator in it.
std::string_view unquoted(std::string_view line) {
  const bool quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  return quoted ? trim_blanks(line.substr(1, line.size() - 2)) : line;
}

// A line that is not blank or a comment.
struct StackLine {
  size_t number = 0;
  std::string frames;
  Weight weight = 0;
};

// Returns false at the end of the text.
bool read_line(TextLines& lines, StackLine& result) {
  while (lines.next()) {
    const std::string_view line = unquoted(lines.line());
    std::string_view frames = line;
    if (line.empty() || line.starts_with("# ")) continue;
    if (const std::optional<Weight> weight = take_weight(frames)) {
      result.number = lines.number();
      result.frames = frames;
      result.weight = *weight;
      return true;
    }
    if (line.starts_with('#')) continue;
    constexpr size_t kShown = 60;
    throw Error(ErrorKind::bad_input, "line {}: '{}{}' does not end in a weight", lines.number(),
                line.size() > kShown ? "..." : "",
                printable(line.substr(line.size() - std::min(line.size(), kShown))))
        .with_remedy("folded lines look like 'main;parse;read 1234', with no sign or commas");
  }
  return false;
}

bool has_second_weight(const StackLine& line) {
  std::string_view frames = line.frames;
  return take_weight(frames) && !frames.empty();
}

bool is_marker(std::string_view name) {
  return name.starts_with(kTruncationPrefix) || state_named(name) != ThreadState::running ||
         is_cause_marker(name) || name.starts_with(kLockPrefix) || name == kDeadlockMarker ||
         name == kNoHolderMarker;
}

class FoldedReader {
 public:
  Profile read(TextLines lines, Log& log) {
    // difffolded.pl ends each line in two numbers, but so may a name with a number of its own.
    constexpr size_t kLinesThatDecide = 1000;
    std::vector<StackLine> first_lines;
    StackLine line;
    bool has_two = true;
    while (has_two && first_lines.size() < kLinesThatDecide && read_line(lines, line)) {
      has_two = has_second_weight(first_lines.emplace_back(line));
    }
    std::vector<Event>& events = builder_.profile().events;
    events = {{std::string(kAnonymousEvent)}};
    if (has_two && first_lines.size() > 1) {
      events = {{"after"}, {"before"}};
      log.notice("every line ends in two numbers: taking them for 'before' and 'after'");
    }
    for (const StackLine& first : first_lines) add(first);
    while (read_line(lines, line)) add(line);
    return finish(log);
  }

 private:
  size_t columns() const { return builder_.profile().events.size(); }

  void add(const StackLine& line) try {
    if (++lines_ > kMostSamples) {
      throw Error(ErrorKind::bad_input, "over the limit of {} lines", format_count(kMostSamples));
    }
    std::string_view frames = line.frames;
    const std::optional<Weight> before = columns() == 2 ? take_weight(frames) : std::nullopt;
    if (columns() == 2 && !before) {
      throw Error(ErrorKind::bad_input, "it ends in one number, and the lines before it in two");
    }
    const size_t first = columns() * read_stack(frames);
    weights_.resize(std::max(weights_.size(), first + columns()));
    weights_[first] += line.weight;
    if (before) weights_[first + 1] += *before;
  } catch (const Error& error) {
    throw error.within(fmt::format("line {}", line.number));
  }

  Profile finish(Log& log) {
    const int32_t decimals = decimals_for(weights_);
    if (decimals != 0) {
      log.warn("{}, so all are multiplied by 1e{}",
               decimals > 0 ? "some weights have a fraction" : "the weights are very large",
               decimals);
    }
    for (Event& event : builder_.profile().events) event.decimals = decimals;
    builder_.intern(Thread{});
    const Weight scale = std::pow(Weight{10}, decimals);
    for (size_t i = 0; i < weights_.size(); ++i) {
      const Sample sample{.value = std::llround(weights_[i] * scale),
                          .stack = static_cast<StackId>(i / columns()),
                          .event = static_cast<EventId>(i % columns())};
      if (sample.value != 0) builder_.add(sample);
    }
    return std::move(builder_.profile());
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
    const auto [entry, added] =
        locations_.try_emplace(absl::string_view(frames.data(), frames.size()));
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
    } else if (is_marker(frames)) {
      location.kind = FrameKind::marker;
    }
    add_line(frames);
    return entry->second = builder_.intern(location);
  }

  Builder builder_;
  StackBudget budget_;
  absl::flat_hash_map<std::string, LocationId> locations_;
  std::vector<Weight> weights_;  // By stack, and then by event.
  size_t lines_ = 0;
  std::vector<LocationId> stack_;
};

}  // namespace

Profile parse_folded(Source text, Log& log) {
  return FoldedReader().read(TextLines(std::move(text)), log);
}

}  // namespace unspool::formats
