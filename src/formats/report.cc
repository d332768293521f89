#include "formats/report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "formats/text_table.h"
#include "formats/wording.h"
#include "profile/ranking.h"

namespace unspool::formats {
namespace {

using namespace profile;

std::string share(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", percent(part, whole));
}

std::string shortened(std::string name) {
  constexpr size_t kLongest = 56;
  if (name.size() <= kLongest) return name;
  size_t end = kLongest - 3;
  while ((name[end] & 0xc0) == 0x80) --end;  // Not within a character.
  return name.substr(0, end) + "...";
}

}  // namespace

std::string hottest_functions(const Profile& profile, EventId event, size_t rows) {
  const FrameTable frames(profile, Granularity::function);
  const std::vector<Cost> costs = rank_frames(profile, frames, event, Charge::waiter);
  if (costs.empty()) return "";
  const int64_t whole = total_value(profile, event);
  TextTable table({"Self", "Total", printable(profile.events[event].name), "Function", "Object"},
                  3);
  for (const Cost& cost : std::span(costs).first(std::min(rows, costs.size()))) {
    if (cost.self == 0) break;
    table.add({share(cost.self, whole), share(cost.total, whole),
               format_value(cost.self, profile.events[event].unit),
               shortened(frames[cost.frame].label()), frames[cost.frame].object});
  }
  return table.text();
}

}  // namespace unspool::formats
