#include "formats/context_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "profile/calls.h"
#include "profile/contexts.h"

namespace unspool::formats {
namespace {

std::string describe_labels(const profile::Profile& profile) {
  constexpr size_t kMostShown = 8;
  constexpr size_t kLongestKey = 40;
  std::vector<std::string> keys;
  for (const auto& [key, count] : profile::count_values(profile.contexts)) {
    keys.push_back(
        fmt::format("{} ({})", printable(key.substr(0, kLongestKey)), format_count(count)));
  }
  if (keys.empty()) return "";
  if (keys.size() > kMostShown) {
    keys[kMostShown - 1] = fmt::format("{} more", keys.size() - kMostShown + 1);
    keys.resize(kMostShown);
  }
  return fmt::format("Labels, for --where and --group-by label:KEY: {}\n", fmt::join(keys, ", "));
}

std::string describe_calls(const profile::Profile& profile) {
  const auto [chosen, others] = profile.calls;
  if (chosen + others == 0) return "";
  if (std::ranges::none_of(profile.events, profile::is_of_other_calls)) {
    return fmt::format("During {} call{}\n", format_count(chosen), chosen == 1 ? "" : "s");
  }
  return fmt::format(
      "During {} of {} calls{}\n", format_count(chosen), format_count(chosen + others),
      chosen != 0 && others != 0 ? "; 'unspool diff FILE.pb.gz' compares them with the others"
                                 : "");
}

}  // namespace

std::string describe_contexts(const profile::Profile& profile) {
  return describe_calls(profile) + describe_labels(profile);
}

}  // namespace unspool::formats
