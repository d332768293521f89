#include "formats/json_formats.h"
#include "formats/json_writer.h"
#include "formats/tracks.h"
#include "formats/wording.h"
#include "profile/builder.h"
#include "profile/frames.h"

namespace unspool::formats {
namespace {

using namespace profile;

// speedscope draws a run of one stack as one box, so it need only be written once.
void join_runs(std::vector<Sample>& samples) {
  size_t kept = 0;
  for (const Sample& sample : samples) {
    if (kept > 0 && samples[kept - 1].stack == sample.stack) {
      samples[kept - 1].value += sample.value;
    } else {
      samples[kept++] = sample;
    }
  }
  samples.resize(kept);
}

}  // namespace

void write_speedscope(const Profile& profile, EventId shown, const ByteSink& sink) {
  const FrameTable frames(profile, Granularity::source);
  const Unit unit = profile.events[shown].unit;
  JsonWriter json(sink);
  json.open('{').member("$schema", "https://www.speedscope.app/file-format-schema.json");
  json.member("name", profile.title).member("exporter", "unspool@" UNSPOOL_VERSION);

  json.key("shared").open('{').key("frames").open('[');
  for (FrameId id = 0; id < frames.size(); ++id) {
    json.open('{').member("name", frames[id].with_file(frames[id].name));
    if (!frames[id].file.empty()) json.member("file", frames[id].file);
    json.close();
  }
  json.close().close();

  json.member("activeProfileIndex", 0).key("profiles").open('[');
  std::vector<FrameId> path;
  for (Track& track : tracks_of(profile, shown)) {
    join_runs(track.samples);
    json.open('{').member("type", "sampled");
    json.member("name", thread_name(profile.threads[track.thread]));
    json.member("unit", is_count(unit) ? "none" : kUnitNames[static_cast<size_t>(unit)]);
    json.member("startValue", 0).member("endValue", track.total);
    json.array("samples", track.samples, [&](const Sample& sample) {
      frames.expand(frames.of_process(sample.thread), profile.stacks[sample.stack], path);
      json.open('[');
      for (const FrameId frame : path) json.value(frame);
      json.close();
    });
    json.array("weights", track.samples, [&](const Sample& sample) { json.value(sample.value); });
    json.close();
  }
  json.close().close();
}

}  // namespace unspool::formats
