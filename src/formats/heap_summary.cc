#include "formats/heap_summary.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.h"
#include "base/units.h"
#include "formats/wording.h"
#include "profile/heap.h"
#include "profile/ranking.h"

namespace unspool::formats {
namespace {

using namespace profile;

std::optional<int64_t> total_of(const Profile& profile, std::string_view event) {
  const auto found = std::ranges::find(profile.events, event, &Event::name);
  if (found == profile.events.end()) return std::nullopt;
  return total_value(profile, static_cast<EventId>(found - profile.events.begin()));
}

// The error is two standard deviations.
std::string describe_total(const Profile& profile, const std::string& event, double variance) {
  const std::optional<int64_t> bytes = total_of(profile, event);
  if (!bytes) return "";
  std::string text = fmt::format("{}: {}", event, format_value(*bytes, Unit::bytes));
  if (const double error = percent(std::llround(std::min(2 * std::sqrt(variance), 1e18)), *bytes);
      error > 0) {
    text += fmt::format(" ±{:.{}f}%", std::max(error, 0.1), error < 10 ? 1 : 0);
  }
  if (const std::optional<int64_t> blocks = total_of(profile, event + "-blocks")) {
    text +=
        fmt::format(" in {} block{}", format_value(*blocks, Unit::events), *blocks == 1 ? "" : "s");
  }
  if (const std::optional<int64_t> peak = total_of(profile, "peak"); peak && event == "leaks") {
    text += fmt::format("; {} were live at the peak", format_value(*peak, Unit::bytes));
  }
  return text + '\n';
}

std::string describe_growth(const Heap& heap) {
  // Any program's stacks and static variables take this much.
  constexpr int64_t kLeastWorthTelling = 2 * kMiB;
  const auto [resident, live] = explain_growth(heap);
  if (resident < kLeastWorthTelling) return "";
  const std::string grew = "Resident memory grew by up to " + format_value(resident, Unit::bytes);
  const double share = percent(live, resident);
  if (share > 125) {
    return fmt::format("{}, and live blocks by {}, not all of which has been touched\n", grew,
                       format_value(live, Unit::bytes));
  }
  return fmt::format("{}, and live blocks explain {:.0f}% of that{}\n", grew,
                     std::clamp(share, 0.0, 100.0),
                     share < 50 ? ": see -e page-faults for the rest" : "");
}

}  // namespace

std::string describe_heap(const Profile& profile) {
  const Heap& heap = profile.heap;
  if (heap.sources.empty()) return describe_growth(heap);
  auto sources = heap.sources;
  if (sources.contains(Heap::kPartTimeSource)) sources.erase(Heap::kBreakpointSource);
  return describe_total(profile, "alloc", heap.alloc_variance) +
         describe_total(profile, "leaks", heap.live_variance) +
         fmt::format("From {}\n", printable(absl::StrJoin(sources, ", and "))) +
         describe_growth(heap);
}

}  // namespace unspool::formats
