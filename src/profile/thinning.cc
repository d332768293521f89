#include "profile/thinning.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "base/clock.h"
#include "profile/stack_order.h"

namespace unspool::profile {
namespace {

// Time is split into eras, each twice as long as the one after it. However small a part of the
// whole an era is, it gets this share of the draws, so that a view of the latest seconds stays
// fine.
constexpr double kLeastShareOfEra = 0.05;

// The samples of one stack, thread and context in one era of one event. They are kept or dropped
// together.
struct Bundle {
  std::span<Sample> samples;
  int64_t value = 0;
  int64_t new_value = 0;  // Zero if it is dropped.
};

struct Era {
  std::vector<Bundle> bundles;  // Those that are alike are neighbours.
  int64_t value = 0;
  double share = 0;  // Of its event.
};

std::vector<Era> split_into_eras(Profile& profile) {
  const std::vector<uint32_t> ranks = ranks_from_root(profile.stacks);
  const auto era_of = [&](const Sample& sample) {
    const auto age =
        static_cast<uint64_t>(std::max<int64_t>(0, profile.duration_ns - sample.time_ns));
    return std::pair(sample.event, std::bit_width(age / (4 * kSecond)));
  };
  const auto bundle_of = [&](const Sample& sample) {
    return std::tuple(era_of(sample), sample.thread, ranks[sample.stack], sample.context);
  };
  std::ranges::sort(profile.samples, {}, bundle_of);

  std::vector<Era> eras;
  std::vector<int64_t> totals(profile.events.size());
  const Sample* previous = nullptr;
  for (Sample& sample : profile.samples) {
    if (previous == nullptr || era_of(*previous) != era_of(sample)) eras.emplace_back();
    std::vector<Bundle>& bundles = eras.back().bundles;
    if (previous == nullptr || bundle_of(*previous) != bundle_of(sample))
      bundles.push_back({{&sample, 0}});
    Bundle& bundle = bundles.back();
    bundle.samples = {bundle.samples.data(), bundle.samples.size() + 1};
    bundle.value += sample.value;
    eras.back().value += sample.value;
    totals[sample.event] += sample.value;
    previous = &sample;
  }
  for (Era& era : eras) {
    const int64_t total = totals[era.bundles.front().samples.front().event];
    era.share = static_cast<double>(era.value) / static_cast<double>(std::max<int64_t>(1, total));
  }
  return eras;
}

// So many of `whole` as `part` is of `parts`. Differences of these divide it with nothing left
// over.
int64_t portion(int64_t whole, int64_t part, int64_t parts) {
  return static_cast<int64_t>(__int128_t{whole} * part / parts);
}

// Systematic sampling: the light bundles are laid end to end, and one is drawn at every step along
// them. A branch of the tree is a stretch of that line, so its weight is off by less than a step.
void draw(Era& era, double draws, std::mt19937_64& random) {
  const double step =
      static_cast<double>(era.value) / (draws * std::max(era.share, kLeastShareOfEra));
  const auto is_light = [&](const Bundle& bundle) {
    return static_cast<double>(bundle.value) < step;
  };
  int64_t light = 0;
  for (Bundle& bundle : era.bundles) {
    bundle.new_value = is_light(bundle) ? 0 : bundle.value;
    light += bundle.value - bundle.new_value;
  }
  if (light == 0) return;
  const auto steps = std::max<int64_t>(1, std::llround(static_cast<double>(light) / step));
  const int64_t offset = std::uniform_int_distribution<int64_t>(0, light - 1)(random);
  int64_t passed = 0;
  int64_t given = 0;
  for (Bundle& bundle : era.bundles) {
    if (!is_light(bundle)) continue;
    passed += bundle.value;
    const auto drawn = static_cast<int64_t>(((__int128_t{passed} * steps) + offset) / light);
    bundle.new_value = portion(light, drawn, steps) - given;
    given += bundle.new_value;
  }
}

// How much of the fullest quota the bundles that are kept would use.
double share_of(const Quotas& quotas, const Profile& profile, std::span<const Era> eras) {
  Footprint footprint;
  std::vector<bool> has_stack(profile.stacks.size());
  std::vector<bool> has_thread(profile.threads.size());
  size_t bundles = 0;
  for (const Era& era : eras) {
    for (const Bundle& bundle : era.bundles) {
      if (bundle.new_value == 0) continue;
      const Sample& sample = bundle.samples.front();
      if (!has_stack[sample.stack]) footprint.add(profile, sample.stack);
      has_stack[sample.stack] = has_thread[sample.thread] = true;
      ++bundles;
    }
  }
  return footprint.share_of(quotas, bundles, std::ranges::count(has_thread, true));
}

void reweigh(const Bundle& bundle) {
  int64_t passed = 0;
  int64_t given = 0;
  for (Sample& sample : bundle.samples) {
    passed += sample.value;
    sample.value = portion(bundle.new_value, passed, bundle.value) - given;
    given += sample.value;
  }
}

}  // namespace

void thin_out_stacks(Profile& profile, const Quotas& quotas) {
  std::vector<Era> eras = split_into_eras(profile);
  double draws = 0;
  for (Era& era : eras) {
    for (Bundle& bundle : era.bundles) bundle.new_value = bundle.value;
    draws += static_cast<double>(era.bundles.size());
  }
  std::mt19937_64 random(profile.duration_ns);
  // The footprint shrinks more slowly than the draws do, since stacks share their callers.
  constexpr double kMargin = 1.15;
  for (double share = 0; draws >= 1 && (share = share_of(quotas, profile, eras)) > 1;) {
    draws /= kMargin * share;
    for (Era& era : eras) draw(era, draws, random);
  }
  for (const Era& era : eras) {
    for (const Bundle& bundle : era.bundles) {
      if (bundle.new_value != bundle.value) reweigh(bundle);
    }
  }
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.value == 0; });
}

}  // namespace unspool::profile
