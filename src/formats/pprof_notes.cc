#include "formats/pprof_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "formats/wording.h"
#include "profile/heap.h"
#include "profile/pattern.h"

namespace unspool::formats::pprof {
namespace {

using namespace profile;

// pprof's own tools keep comments that start with '#', but don't show them.
constexpr std::string_view kPrefix = "#unspool ";

constexpr std::array<std::string_view, 5> kStandIns{"", "[kernel]", "[jit]", "[interpreted]",
                                                    "[marker]"};

constexpr std::array<std::string_view, 3> kExtentNames{"unknown", "whole_run", "window"};

constexpr std::array<std::pair<std::string_view, uint64_t Quality::*>, 7> kCounts{{
    {"taken", &Quality::taken},
    {"complete", &Quality::complete},
    {"no_user_stack", &Quality::no_user_stack},
    {"lost", &Quality::lost},
    {"finished_in_kernel", &Quality::finished_in_kernel},
    {"missed", &Quality::missed},
    {"lost_blocks", &Quality::lost_blocks},
}};

std::string_view take_word(std::string_view& text, char end = ' ') {
  const std::string_view word = text.substr(0, text.find(end));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

uint64_t to_number(std::string_view word) {
  uint64_t number = 0;
  std::from_chars(word.begin(), word.end(), number);
  return number;
}

// The enumerator that `names` calls `word`, or the first.
template <class Enum, size_t Size>
Enum named(const std::array<std::string_view, Size>& names, std::string_view word) {
  return static_cast<Enum>((std::ranges::find(names, word) - names.begin()) % Size);
}

// Adds, since pprof's tools keep the comments of every file that they merge.
void add_quality(Quality& quality, std::string_view pairs) {
  while (!pairs.empty()) {
    std::string_view value = take_word(pairs);
    const std::string_view key = take_word(value, '=');
    if (key == "backend") quality.backend = value;
    for (const auto& [name, count] : kCounts) quality.*count += name == key ? to_number(value) : 0;
  }
}

void add_heap_note(Heap& heap, std::string_view topic, std::string_view text) {
  // The bound keeps sums and differences of a damaged file's numbers from overflowing.
  const auto take_number = [&text] {
    constexpr int64_t kMost = INT64_MAX / 8;
    int64_t number = 0;
    const std::string_view word = take_word(text);
    std::from_chars(word.begin(), word.end(), number);
    return std::clamp(number, -kMost, kMost);
  };
  if (topic == "heap_source") heap.sources.emplace(text);
  if (topic == "heap_errors") {
    heap.alloc_variance += std::pow(take_number(), 2);
    heap.live_variance += std::pow(take_number(), 2);
  }
  while (topic == "heap_readings" && !text.empty()) {
    add_reading(heap, {take_number(), take_number(), take_number()});
  }
}

}  // namespace

std::string Notes::key_of(const Function& function) {
  return printable(fmt::format("{} {} {}", function.start_line, function.name, function.file));
}

Extent Notes::extent_or_implied() const {
  static const Pattern kOfWindow(R"(^all processes$|^cgroup /|[( ]pid \d+\)$)");
  if (extent || events.empty()) return extent.value_or(Extent::unknown);
  return kOfWindow.matches(title) ? Extent::window : Extent::whole_run;
}

std::vector<std::string> Notes::to_comments() const {
  std::vector<std::string> comments{"title " + title};
  const auto extent_name = kExtentNames[static_cast<size_t>(extent.value_or(Extent::unknown))];
  comments.push_back(fmt::format("capture {} {}", extent_name, capture_id));
  for (const Event& event : events) {
    comments.push_back(fmt::format("event {} {} {}", kUnitNames[static_cast<size_t>(event.unit)],
                                   event.period_ns, event.name));
  }
  if (quality != Quality{}) {
    std::string& comment = comments.emplace_back("quality backend=" + quality.backend);
    for (const auto& [name, count] : kCounts)
      comment += fmt::format(" {}={}", name, quality.*count);
  }
  for (const auto& [reason, count] : quality.truncated) {
    comments.push_back(fmt::format("truncated {} {}", count, reason));
  }
  if (calls != Calls{}) comments.push_back(fmt::format("calls {} {}", calls.chosen, calls.others));
  for (const std::string& source : heap.sources) comments.push_back("heap_source " + source);
  if (heap.alloc_variance != 0 || heap.live_variance != 0) {
    comments.push_back(fmt::format("heap_errors {:.0f} {:.0f}", std::sqrt(heap.alloc_variance),
                                   std::sqrt(heap.live_variance)));
  }
  if (!heap.readings.empty()) comments.emplace_back("heap_readings");
  for (const auto& [time, live, resident] : heap.readings) {
    comments.back() += fmt::format(" {} {} {}", time, live, resident);
  }
  for (const auto& [mapping, kind] : kinds) {
    comments.push_back(fmt::format("kind {} {} {}", kKindNames[static_cast<size_t>(kind)],
                                   mapping.first, mapping.second));
  }
  for (const auto& [key, home] : homes)
    comments.push_back(fmt::format("home {} {} {}", key.size(), key, home));
  for (const auto& [written, key] : context_keys)
    comments.push_back(fmt::format("context {} {}", written.size() - key.size(), written));
  for (std::string& comment : comments) comment.insert(0, kPrefix);
  return comments;
}

void Notes::read_comment(std::string_view comment) {
  if (!comment.starts_with(kPrefix)) return;
  comment.remove_prefix(kPrefix.size());
  const std::string_view topic = take_word(comment);
  if (topic == "title") {
    title = comment;
  } else if (topic == "event") {
    const auto unit = named<Unit>(kUnitNames, take_word(comment));
    const uint64_t period = to_number(take_word(comment));
    events.push_back({std::string(comment), unit, period});
  } else if (topic == "capture") {
    // pprof's tools keep the note of each capture that they merge.
    const bool is_first = !extent;
    extent = is_first ? named<Extent>(kExtentNames, take_word(comment)) : Extent::unknown;
    capture_id = is_first ? to_number(comment) : 0;
  } else if (topic == "home") {
    const uint64_t size = to_number(take_word(comment));
    if (size < comment.size())
      homes[std::string(comment.substr(0, size))] = comment.substr(size + 1);
  } else if (topic == "context") {
    const uint64_t prefix_size = to_number(take_word(comment));
    if (prefix_size <= comment.size())
      context_keys[std::string(comment)] = comment.substr(prefix_size);
  } else if (topic.starts_with("heap_")) {
    add_heap_note(heap, topic, comment);
  } else if (topic == "calls") {
    calls.chosen += to_number(take_word(comment));
    calls.others += to_number(comment);
  } else if (topic == "quality") {
    add_quality(quality, comment);
  } else if (topic == "truncated") {
    const uint64_t count = to_number(take_word(comment));
    quality.truncated[std::string(comment)] += count;
  } else if (topic == "kind") {
    const auto kind = named<FrameKind>(kKindNames, take_word(comment));
    const uint64_t id = to_number(take_word(comment));
    kinds[{id, std::string(comment)}] = kind;
  }
}

FrameKind kind_of_mapping(std::string_view path) {
  if (path.starts_with("[kernel") || path.ends_with(".ko")) return FrameKind::kernel;
  return named<FrameKind>(kStandIns, path);
}

std::string_view stand_in_mapping(FrameKind kind) { return kStandIns[static_cast<size_t>(kind)]; }

}  // namespace unspool::formats::pprof
