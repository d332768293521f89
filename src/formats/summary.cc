#include "formats/summary.h"

#include <algorithm>

#include "base/text.h"
#include "formats/cause_summary.h"
#include "formats/frame_columns.h"
#include "formats/heap_summary.h"
#include "formats/wording.h"
#include "profile/pattern.h"
#include "profile/system_code.h"

namespace unspool::formats {
namespace {

using namespace profile;

constexpr size_t kRows = 10;

// An allocator, or a program's wrapper around one: xmalloc, zcalloc, ngx_palloc, g_strdup.
bool is_allocator(const ShownFunction& frame) {
  static const Pattern kNames(
      R"(^operator new|(?i:(m|c|re)alloc(array)?)($|[_A-Z0-9])|memalign|(strn?|mem)dup$)"
      R"(|(^|_|::|\.)(\w?\w?alloc(_zeroed)?|allocate)$)");
  return kNames.matches(frame.name);
}

// Every allocation ends in the allocator, and every hit in the probed code: who called it is news.
class CallerFinder {
 public:
  CallerFinder(const Profile& profile, const FrameTable& frames, bool wants_own_code)
      : profile_(profile), frames_(frames), system_code_(profile), wants_own_code_(wants_own_code) {
    for (FrameId id = 0; id < frames.size(); ++id)
      is_allocator_.push_back(is_allocator(frames[id]));
  }

  // kNoFrame for an empty stack.
  FrameId caller_in(StackId id) {
    const auto stack = profile_.stacks[id];
    if (stack.empty()) return kNoFrame;
    const auto callers = stack.subspan(stack.size() > 1 ? 1 : 0);
    FrameId nearest = kNoFrame;
    for (const LocationId at : callers) {
      const Location& location = profile_.locations[at];
      if (location.kind == FrameKind::kernel || location.kind == FrameKind::marker) continue;
      const auto frames = frames_.of_location(at);
      for (size_t line = 0; line < frames.size(); ++line) {
        const FrameId frame = frames[frames.size() - 1 - line];
        if (is_allocator_[frame]) continue;
        if (!wants_own_code_ || !system_code_.holds(location, line)) return frame;
        if (nearest == kNoFrame) nearest = frame;
      }
    }
    return nearest != kNoFrame ? nearest : frames_.of_location(callers.front()).back();
  }

 private:
  const Profile& profile_;
  const FrameTable& frames_;
  SystemCode system_code_;
  bool wants_own_code_;
  std::vector<bool> is_allocator_;  // By frame.
};

std::vector<Cost> rank_callers(const Profile& profile, const FrameTable& frames, EventId event) {
  CallerFinder finder(profile, frames, is_about_memory(profile.events[event]));
  std::vector<int64_t> own(frames.size());
  const std::vector<WeightedStack> stacks = weigh_stacks(profile, frames, event);
  for (const WeightedStack& stack : stacks) {
    const FrameId caller = finder.caller_in(stack.stack);
    if (caller != kNoFrame) own[caller] += stack.value;
  }
  std::vector<Cost> costs = rank_frames(profile, frames, stacks);
  for (Cost& cost : costs) cost.self = own[cost.frame];
  std::ranges::stable_sort(costs, std::greater(), &Cost::self);
  return costs;
}

std::string heaviest_functions(const Profile& profile, EventId event, size_t width) {
  const FrameTable frames(profile, Granularity::function);
  const Event& kind = profile.events[event];
  const bool by_caller = is_about_memory(kind) || kind.name.find(':') != std::string::npos;
  const std::vector<Cost> costs =
      by_caller ? rank_callers(profile, frames, event) : rank_frames(profile, frames, event);
  if (costs.empty()) return "";
  const bool splits = !by_caller && has_waits(costs);
  const int64_t whole = total_value(profile, event);
  TextTable table(joined({"Self", "Total", printable(kind.name)}, state_headings()),
                  {by_caller ? "Caller" : "Function", "Object", "File"});
  for (const Cost& cost : std::span(costs).first(std::min(kRows, costs.size()))) {
    if (cost.self == 0) break;
    const ShownFunction& frame = frames[cost.frame];
    table.add(joined({format_share(cost.self, whole), format_share(cost.total, whole),
                      format_value(cost.self, kind.unit)},
                     state_cells(cost.self_by_state, splits)),
              {frame.label(), frame.object, source_of(frame)});
  }
  return table.text(width);
}

// What is live is mostly caches and the like, so the leak among it is shown first.
std::string growing_callers(const Profile& profile, EventId event, size_t width) {
  const auto growth = std::ranges::find(profile.events, "growth", &Event::name);
  if (profile.events[event].name != "leaks" || growth == profile.events.end()) return "";
  const std::string table =
      heaviest_functions(profile, static_cast<EventId>(growth - profile.events.begin()), width);
  return table.empty() ? "" : "What keeps growing:\n" + table + "\nAll that is live:\n";
}

}  // namespace

std::string hottest_functions(const Profile& profile, EventId event, size_t width) {
  if (std::string locks = heaviest_holders(profile, event, width); !locks.empty()) return locks;
  const std::string table = heaviest_functions(profile, event, width);
  if (table.empty()) return "";
  const std::string wakers = heaviest_wakers(profile, event, width);
  return growing_callers(profile, event, width) + table + (wakers.empty() ? "" : "\n") + wakers;
}

}  // namespace unspool::formats
