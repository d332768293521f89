#include "import/perf_data.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/perf_events.h"
#include "import/perf_file.h"
#include "import/perf_replay.h"
#include "naming/locations.h"
#include "naming/runtime_code.h"
#include "profile/markers.h"
#include "stacks/timeline.h"

namespace unspool::import {
namespace {

using namespace profile;

// Gives a file's records to a replay in order of time. perf copies each CPU's ring in turn, and
// marks the end of each round. No record after a mark is older than those before the mark before
// it.
class TimeOrder final : public stacks::RecordSource {
 public:
  TimeOrder(const PerfFile& file, PerfReplay& replay) : file_(file), replay_(replay) {}

  std::vector<int> fds() const override { return {}; }
  void handle(ByteSpan record) override { replay_.handle(record); }

  void read(stacks::Timeline& timeline) override {
    // A file that other tools have rewritten may have no marks.
    constexpr size_t kLargestRound = 256 * kMiB;
    uint64_t latest = 0;
    uint64_t latest_at_last_mark = 0;
    size_t round_bytes = 0;
    file_.read_records([&](ByteSpan record) {
      const uint32_t type = ByteReader(record).read<perf_event_header>().type;
      if (type < PERF_RECORD_MAX) {
        const uint64_t time = time_of(file_.header(), record);
        timeline.add(time, *this, record);
        latest = std::max(latest, time);
        round_bytes += record.size();
      }
      if (type != PerfFile::kFinishedRound && round_bytes < kLargestRound) return;
      timeline.dispatch_until(std::exchange(latest_at_last_mark, latest));
      round_bytes = 0;
    });
    timeline.dispatch_until(UINT64_MAX);
  }

 private:
  const PerfFile& file_;
  PerfReplay& replay_;
};

// A file that perf did not finish has no names for its events.
std::string name_of(const PerfEvent& event) {
  if (!event.name.empty()) return event.name;
  const auto& attr = event.attr;
  if (attr.type == PERF_TYPE_SOFTWARE && attr.config <= PERF_COUNT_SW_TASK_CLOCK)
    return "cpu-clock";
  if (attr.type == PERF_TYPE_HARDWARE && attr.config == PERF_COUNT_HW_CPU_CYCLES) return "cycles";
  return fmt::format("event-{}-{:#x}", attr.type, attr.config);
}

void describe(Profile& profile, const PerfHeader& header, uint64_t first_time) {
  std::vector<std::string> names;
  std::ranges::transform(header.events, std::back_inserter(names), name_of);
  formats::adopt_perf_events(profile, names);

  // With -p or -a, the command after "--" only says how long to record.
  const bool is_of_command = header.events[0].attr.enable_on_exec != 0;
  const std::vector<std::string>& words = header.command_line;
  const auto dashes = is_of_command ? std::ranges::find(words, "--") : words.end();
  profile.title =
      absl::StrJoin(dashes != words.end() ? dashes + 1 : words.begin(), words.end(), " ");
  profile.quality.backend = "perf";
  profile.extent = is_of_command ? Extent::whole_run : Extent::window;
  // Unless it was told which clock to use, perf does not record the time of day.
  const uint64_t start = header.clock_to_epoch_ns ? first_time + *header.clock_to_epoch_ns
                                                  : header.written_at_ns - profile.duration_ns;
  profile.start_epoch_ns = start < (uint64_t{1} << 62) ? static_cast<int64_t>(start) : 0;
}

}  // namespace

Profile read_perf_data(int fd, symbols::Symbolizer& symbolizer, Log& log) {
  const PerfFile file(fd, log);
  RecordedSystem system(file.header(), symbolizer.debug_files());
  RecordedKernel kernel(file.header());
  PerfReplay replay(file.header(), system, kernel, symbolizer, log);
  stacks::Timeline timeline;
  TimeOrder(file, replay).read(timeline);

  stacks::Recording recording = replay.finish();
  Profile& profile = recording.profile;
  describe(profile, file.header(), replay.first_time());
  for (ObjectId id = 0; id < profile.objects.size(); ++id) {
    const std::string& path = profile.objects[id].path;
    if (recording.files[id] || path == kKernelPath) continue;
    log.warn("no names for {}: {}", printable(path), system.explain_absence(path));
  }
  naming::name_runtime_code(recording);
  kernel.place_frames(profile, symbolizer);
  naming::name_locations(profile, recording.files, symbolizer, log,
                         [](const Location& at) { return at.kind == FrameKind::kernel; });
  naming::name_later(profile, symbolizer, log);
  for (const elf::FilePtr& each : recording.files) symbolizer.forget(each);
  return std::move(profile);
}

}  // namespace unspool::import
