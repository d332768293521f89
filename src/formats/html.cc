#include "formats/html.h"

#include <absl/strings/escaping.h>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include <ranges>

#include "base/clock.h"
#include "base/file.h"
#include "formats/change_report.h"
#include "formats/format.h"
#include "formats/gzip.h"
#include "formats/json_writer.h"
#include "formats/web_assets.h"
#include "formats/wording.h"
#include "profile/source_files.h"
#include "profile/system_code.h"

namespace unspool::formats {
namespace {

using namespace profile;

constexpr std::array<std::string_view, 5> kModeNames{"file", "comparison", "served", "live",
                                                     "ended"};

template <class Item>
std::span<const Item> past(const std::vector<Item>& items, size_t count) {
  return std::span(items).subspan(std::min(count, items.size()));
}

void write_comparison(JsonWriter& json, const Comparison& comparison) {
  const FrameTable frames(comparison.profile, Granularity::source);
  const Changes selves = find_changes(comparison, frames, Measure::self);
  std::vector<double> self_noise(frames.size());
  for (const Change& change : selves.rows) self_noise[change.frame] = change.noise;

  json.key("comparison").open('{');
  json.member("per", kBasisNames[static_cast<size_t>(comparison.basis)]);
  json.array("divisors", comparison.design.sides,
             [&](const Exposure& side) { json.value(side.sum); });
  json.member("summary", describe_comparison(comparison, selves));
  json.member("totalNoise", selves.total.noise);
  json.array("noise", find_changes(comparison, frames, Measure::total).rows,
             [&](const Change& change) {
               const ShownFunction& frame = frames[change.frame];
               json.open('[').value(frame.name).value(frame.file);
               json.value(frame.kind == FrameKind::kernel);
               json.value(self_noise[change.frame]).value(change.noise).close();
             });
  json.close();
}

size_t first_sample(const Profile& profile, const ViewerUpdate& update) {
  return std::min({update.from.samples, update.lasting_samples, profile.samples.size()});
}

void write_labels(JsonWriter& json, const Labels& labels) {
  json.open('[');
  for (const auto& [key, value] : labels) json.open('[').value(key).value(value).close();
  json.close();
}

std::string encode_header(const Profile& profile, const ViewerUpdate& update) {
  std::string text;
  const ByteSink sink = append_to(text);
  JsonWriter json(sink);
  json.open('{').member("mode", kModeNames[static_cast<size_t>(update.mode)]);
  json.member("generation", update.generation).member("shown", update.shown);
  json.member("title", profile.title).member("duration", profile.duration_ns / kMicrosecond);
  json.member("firstSample", first_sample(profile, update));
  json.member("lastingSamples", std::min(update.lasting_samples, profile.samples.size()));
  json.key("quality").open('{').member("isKnown", !profile.quality.backend.empty());
  json.member("taken", profile.quality.taken).member("lost", profile.quality.lost).close();
  if (update.comparison != nullptr) write_comparison(json, *update.comparison);
  if (!update.listings.empty()) json.key("listings").raw(update.listings);
  const bool is_served = update.mode >= ViewerMode::served;
  json.array("exports", all_formats().first(is_served ? all_formats().size() : 0),
             [&](const Format& format) { json.value(format.suffix); });
  json.array("events", profile.events, [&](const Event& event) {
    json.open('{').member("name", event.name).member("isSnapshot", event.is_snapshot());
    json.member("unit", kUnitNames[static_cast<size_t>(event.unit)]).close();
  });
  json.array("heap", profile.heap.readings, [&](const HeapReading& reading) {
    json.open('[').value(reading.time_ns / int64_t{kMicrosecond}).value(reading.live_bytes);
    json.value(reading.resident_growth).close();
  });
  json.array("objects", profile.objects,
             [&](const Object& object) { json.value(base_name(object.path)); });
  json.array("functions", past(profile.functions, update.from.functions),
             [&](const Function& function) {
               json.open('[').value(function.name).value(function.file);
               json.value(home_of(function)).close();
             });
  json.array("addresses", past(profile.locations, update.from.locations),
             [&](const Location& location) {
               if (location.lines.empty()) json.value(address_name(profile, location));
             });
  json.array("threads", past(profile.threads, update.from.threads), [&](const Thread& thread) {
    json.open('{').member("process", process_name(thread)).member("label", thread_name(thread));
    write_labels(json.member("pid", thread.pid).key("labels"), thread.labels);
    json.close();
  });
  json.array("contexts", past(profile.contexts, update.from.contexts),
             [&](const Labels& context) { write_labels(json, context); });
  json.close();
  return text;
}

void write_page(std::string_view title, std::string_view data, const ByteSink& sink) {
  const std::pair<std::string_view, std::string> fillings[] = {
      {"{{title}}", escape_markup(title.empty() ? "Unspool" : title)},
      {"/* style */", std::string(page_style())},
      {"{{data}}", absl::Base64Escape({data.data(), data.size()})},
      {"/* script */", std::string(page_script())}};
  std::string_view rest = page_markup();
  for (const auto& [blank, filling] : fillings) {
    const size_t at = rest.find(blank);
    sink(rest.substr(0, at));
    sink(filling);
    rest.remove_prefix(at + blank.size());
  }
  sink(rest);
}

}  // namespace

std::string encode_for_viewer(const Profile& profile, const ViewerUpdate& update) {
  std::string bytes;
  const auto add = [&](uint64_t number) { protozero::add_varint_to_buffer(&bytes, number); };
  const std::string header = encode_header(profile, update);
  add(header.size());
  bytes += header;

  const auto locations = past(profile.locations, update.from.locations);
  SystemCode system_code(profile);
  add(locations.size());
  for (const Location& location : locations) {
    add(static_cast<uint64_t>(location.kind));
    add(location.object == kNoObject ? 0 : location.object + 1);
    add(location.lines.size());
    for (const Line& line : std::views::reverse(location.lines)) {
      add(line.function);
      add(line.line);
    }
    for (size_t line = std::max<size_t>(1, location.lines.size()); line-- > 0;) {
      add(system_code.holds(location, line) ? 1 : 0);
    }
  }

  const size_t first_stack = std::min(update.from.stacks, profile.stacks.size());
  add(profile.stacks.size() - first_stack);
  for (auto id = static_cast<StackId>(first_stack); id < profile.stacks.size(); ++id) {
    const auto stack = profile.stacks[id];
    add(stack.size());
    for (const LocationId at : std::views::reverse(stack)) add(at);
  }

  const auto samples = past(profile.samples, first_sample(profile, update));
  add(samples.size());
  for (const Sample& sample : samples) add(sample.stack);
  for (const Sample& sample : samples) add(sample.thread);
  for (const Sample& sample : samples) add(sample.event);
  for (const Sample& sample : samples) add(sample.value);
  int64_t previous = 0;
  for (const Sample& sample : samples) {
    const int64_t time = sample.time_ns < 0 ? -1 : sample.time_ns / int64_t{kMicrosecond};
    add(protozero::encode_zigzag64(time - std::exchange(previous, time)));
  }
  for (const Sample& sample : samples) add(sample.duration_ns / kMicrosecond);
  for (const Sample& sample : samples) add(sample.cause == kNoCause ? 0 : sample.cause + 1);
  for (const Sample& sample : samples) add(sample.context == kNoContext ? 0 : sample.context + 1);
  return gzip(bytes);
}

void write_html(const Profile& profile, EventId shown, const ByteSink& sink) {
  write_html_with_code(profile, shown, {}, sink);
}

void write_html_with_code(const Profile& profile, EventId shown, std::string_view listings,
                          const ByteSink& sink) {
  write_page(profile.title, encode_for_viewer(profile, {.shown = shown, .listings = listings}),
             sink);
}

void write_comparison_html(const Comparison& comparison, const ByteSink& sink) {
  const ViewerUpdate update{
      .mode = ViewerMode::comparison, .shown = Comparison::kAfter, .comparison = &comparison};
  write_page(comparison.profile.title, encode_for_viewer(comparison.profile, update), sink);
}

void write_served_page(const ByteSink& sink) { write_page("", "", sink); }

}  // namespace unspool::formats
