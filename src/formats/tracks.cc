#include "formats/tracks.h"

#include <algorithm>
#include <tuple>

#include "base/clock.h"

namespace unspool::formats {

using namespace profile;

double nanoseconds_per_unit(const Event& event) {
  if (event.unit == Unit::nanoseconds) return 1;
  return static_cast<double>(event.period_ns != 0 ? event.period_ns : kMillisecond);
}

std::vector<Track> tracks_of(const Profile& profile, EventId event) {
  constexpr double kLatest = 0x1p61;
  const Event& kind = profile.events[event];
  std::vector<Track> tracks(profile.threads.size());
  std::vector<double> clocks(tracks.size());
  for (Sample sample : profile.samples) {
    if (sample.event != event || sample.value == 0) continue;
    if (sample.time_ns == Sample::kNoTime) {
      sample.time_ns = static_cast<int64_t>(std::min(clocks[sample.thread], kLatest));
      const int64_t units = kind.unit == Unit::bytes ? 1 : sample.value;
      clocks[sample.thread] += static_cast<double>(units) * nanoseconds_per_unit(kind);
    }
    Track& track = tracks[sample.thread];
    track.thread = sample.thread;
    track.total += sample.value;
    track.samples.push_back(sample);
  }
  std::erase_if(tracks, [](const Track& track) { return track.samples.empty(); });
  for (Track& track : tracks) {
    std::ranges::sort(track.samples, {}, [](const Sample& sample) {
      return std::tuple(sample.time_ns, sample.stack);
    });
  }
  std::ranges::sort(tracks, {},
                    [](const Track& track) { return std::tuple(-track.total, track.thread); });
  return tracks;
}

}  // namespace unspool::formats
