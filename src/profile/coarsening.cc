#include "profile/coarsening.h"

#include <algorithm>
#include <bit>

#include "base/clock.h"
#include "profile/contexts.h"
#include "profile/subset.h"
#include "profile/thinning.h"

namespace unspool::profile {
namespace {

// Joins the samples that are alike and start in one step of time. A step is about `1 / steps` of
// its age, and zero `steps` makes all of time one.
void join_samples(Profile& profile, uint64_t steps) {
  const auto key_of = [&](const Sample& sample) {
    const auto age =
        static_cast<uint64_t>(std::max<int64_t>(0, profile.duration_ns - sample.time_ns));
    const auto step =
        steps == 0 ? INT64_MAX
                   : static_cast<int64_t>(std::bit_floor(std::max(kMillisecond, age / steps)));
    return std::tuple(sample.stack, sample.thread, sample.event, sample.context, sample.cause,
                      sample.time_ns / step * step);
  };
  std::vector<Sample>& samples = profile.samples;
  std::ranges::sort(samples, {}, [](const Sample& sample) {
    return std::tuple(sample.stack, sample.thread, sample.event, sample.context, sample.cause,
                      sample.time_ns);
  });
  size_t kept = 0;
  for (const Sample& sample : samples) {
    if (kept == 0 || key_of(samples[kept - 1]) != key_of(sample)) {
      samples[kept++] = sample;
      continue;
    }
    Sample& sum = samples[kept - 1];
    sum.value += sample.value;
    sum.duration_ns = std::max(sum.duration_ns, sample.time_ns + sample.duration_ns - sum.time_ns);
    if (sum.cpu != sample.cpu) sum.cpu = Sample::kNoCpu;
  }
  samples.resize(kept);
}

}  // namespace

Profile coarsened(Profile profile, const Quotas& quotas) {
  constexpr uint64_t kFinestSteps = 4096;
  // A cause's name and frames are in the stack, so only the link to its thread is lost.
  if (profile.threads.size() > quotas.threads) {
    for (Sample& sample : profile.samples) sample.cause = kNoCause;
  }
  if (profile.contexts.size() > quotas.contexts) {
    // Keys such as a tenant's are kept, and a margin is left for the ids that are yet to come.
    const LabelKeys kept =
        keys_within(profile.contexts, std::min(quotas.contexts, quotas.samples) / 4);
    rewrite_contexts(profile, [&](const Labels& context) { return only_keys(context, kept); });
  }
  thin_out_stacks(profile, quotas);
  for (uint64_t steps = kFinestSteps; profile.samples.size() > quotas.samples; steps /= 2) {
    join_samples(profile, steps);
    if (steps == 0) break;
  }
  std::ranges::sort(profile.samples, {}, &Sample::time_ns);
  Profile result = subset_of(profile, profile.samples).profile;
  result.heap = std::move(profile.heap);
  return result;
}

}  // namespace unspool::profile
