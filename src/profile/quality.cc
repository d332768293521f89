#include "profile/quality.h"

#include <algorithm>

#include "profile/markers.h"

namespace unspool::profile {
namespace {

// Rounds up, so that a flaw never vanishes.
uint64_t shrunk(uint64_t count, uint64_t part, uint64_t whole) {
  if (whole == 0) return 0;
  return static_cast<uint64_t>(((__uint128_t{count} * part) + whole - 1) / whole);
}

uint64_t count_in(const StackCensus& census, const std::string& reason) {
  const auto found = census.truncated.find(truncation_marker(reason));
  return found == census.truncated.end() ? 0 : found->second;
}

uint64_t kept_samples(const Quality& quality) {
  uint64_t kept = quality.complete + quality.no_user_stack;
  for (const auto& [reason, count] : quality.truncated) kept += count;
  return kept;
}

}  // namespace

Wholeness::Wholeness(const Profile& profile, std::span<const WeightedStack> stacks)
    : is_known(!profile.quality.backend.empty()),
      taken(profile.quality.taken),
      lost(profile.quality.lost) {
  for (const WeightedStack& stack : stacks) {
    total += stack.value;
    if (!truncation_of(profile, stack.stack).empty()) truncated += stack.value;
  }
}

Wholeness::Wholeness(const Profile& profile, EventId event)
    : Wholeness(profile, std::span<const WeightedStack>()) {
  for (const Sample& sample : profile.samples) {
    if (sample.event != event) continue;
    total += sample.value;
    if (!truncation_of(profile, sample.stack).empty()) truncated += sample.value;
  }
}

double Wholeness::whole_share() const {
  const auto rest = [](auto part, auto whole) {
    return whole == 0 ? 1 : static_cast<double>(whole - part) / static_cast<double>(whole);
  };
  return rest(truncated, total) * rest(std::min(lost, taken), taken);
}

StackCensus::StackCensus(const Profile& profile) {
  std::vector<uint64_t> counts(profile.stacks.size());
  for (const Sample& sample : profile.samples) {
    counts[sample.stack] += profile.events[sample.event].unit == Unit::samples ? sample.value : 1;
  }
  const auto is_user_code = [&](LocationId id) {
    const FrameKind kind = profile.locations[id].kind;
    return kind != FrameKind::kernel && kind != FrameKind::marker;
  };
  for (StackId id = 0; id < counts.size(); ++id) {
    if (const std::string_view marker = truncation_of(profile, id); !marker.empty()) {
      truncated[std::string(marker)] += counts[id];
    } else {
      (std::ranges::any_of(profile.stacks[id], is_user_code) ? complete : no_user_stack) +=
          counts[id];
    }
  }
}

Quality narrowed(const Quality& quality, const StackCensus& whole, const StackCensus& part) {
  Quality result{
      .backend = quality.backend,
      .complete = shrunk(quality.complete, part.complete, whole.complete),
      .no_user_stack = shrunk(quality.no_user_stack, part.no_user_stack, whole.no_user_stack)};
  for (const auto& [reason, count] : quality.truncated) {
    const uint64_t left = shrunk(count, count_in(part, reason), count_in(whole, reason));
    if (left != 0) result.truncated[reason] = left;
  }
  // Nothing tells which stacks the rest belong to.
  const uint64_t kept = kept_samples(result);
  const uint64_t all = kept_samples(quality);
  for (const auto count :
       {&Quality::lost, &Quality::lost_blocks, &Quality::missed, &Quality::finished_in_kernel}) {
    result.*count = all == 0 ? quality.*count : shrunk(quality.*count, kept, all);
  }
  result.taken = kept + result.lost;
  return result;
}

}  // namespace unspool::profile
