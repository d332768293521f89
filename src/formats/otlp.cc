#include "formats/otlp.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/otlp_dictionary.h"
#include "profile/memory_types.h"
#include "profile/spans.h"

namespace unspool::formats {
namespace {

using namespace profile;
using namespace otlp;
using protozero::pbf_writer;
using Samples = std::span<const Sample>;

// Calls `visit` with each run of samples that have the same `key`.
template <class Key, class Visit>
void for_each_run(Samples samples, const Key& key, const Visit& visit) {
  while (!samples.empty()) {
    const auto first = key(samples.front());
    const auto end =
        std::ranges::find_if(samples, [&](const Sample& sample) { return key(sample) != first; });
    visit(Samples(samples.begin(), end));
    samples = {end, samples.end()};
  }
}

// All the samples of a Profile message must be of one shape.
enum class Shape : uint8_t { times, times_and_values, sum };

Shape shape_of(const Event& event, Samples samples) {
  if (std::ranges::count(samples, Sample::kNoTime, &Sample::time_ns) > 0) return Shape::sum;
  const bool is_count = event.unit == Unit::samples || event.unit == Unit::events;
  const bool all_one = std::ranges::count(samples, 1, &Sample::value) == std::ssize(samples);
  return is_count && all_one ? Shape::times : Shape::times_and_values;
}

// Receivers know "off_cpu", and some refuse any punctuation.
std::string type_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

class Encoder {
 public:
  Encoder(const Profile& profile, const OtlpOptions& options)
      : profile_(profile), options_(options), dictionary_(profile, options.file_hashes) {}

  std::string encode() {
    enum : uint8_t { kResourceProfiles = 1, kDictionary };
    const auto process = [&](const Sample& sample) {
      const Thread& thread = profile_.threads[sample.thread];
      return std::tie(thread.pid, thread.process_name, resource_labels(thread));
    };
    std::vector<Sample> samples = profile_.samples;
    std::ranges::sort(samples, {}, [&](const Sample& sample) {
      return std::tuple(process(sample), sample.event, identity(sample), sample.time_ns);
    });
    std::string request;
    pbf_writer message(request);
    for_each_run(samples, process, [&](Samples run) {
      pbf_writer resource_profiles(message, kResourceProfiles);
      add_process(resource_profiles, run);
    });
    message.add_message(kDictionary, dictionary_.encoded());
    return request;
  }

 private:
  static std::tuple<ThreadId, StackId, int16_t, ContextId> identity(const Sample& sample) {
    return {sample.thread, sample.stack, sample.cpu, sample.context};
  }

  const Labels& resource_labels(const Thread& thread) const {
    return options_.labels_describe_process ? thread.labels : no_labels_;
  }
  const Labels& sample_labels(const Thread& thread) const {
    return options_.labels_describe_process ? no_labels_ : thread.labels;
  }

  void add_resource(pbf_writer resource, const Thread& thread) const {
    enum : uint8_t { kAttribute = 1, kKey = 1, kValue = 2 };
    std::map<std::string_view, Value> attributes{{"service.name", "unknown_service"}};
    if (thread.pid != 0) attributes["process.pid"] = int64_t{thread.pid};
    if (!thread.process_name.empty()) {
      attributes["service.name"] = attributes["process.executable.name"] = thread.process_name;
    }
    for (const auto& [key, text] : resource_labels(thread)) attributes[key] = text;
    for (const auto& [key, value] : attributes) {
      pbf_writer pair(resource, kAttribute);
      pair.add_string(kKey, printable(key));
      add_value(pair, kValue, value);
    }
  }

  void add_process(pbf_writer& resource_profiles, Samples samples) {
    enum : uint8_t { kResource = 1, kScopeProfiles = 2, kScope = 1, kProfile = 2 };
    enum : uint8_t { kName = 1, kVersion };
    add_resource({resource_profiles, kResource}, profile_.threads[samples.front().thread]);
    pbf_writer scope_profiles(resource_profiles, kScopeProfiles);
    {
      pbf_writer scope(scope_profiles, kScope);
      scope.add_string(kName, "unspool");
      scope.add_string(kVersion, UNSPOOL_VERSION);
    }
    for_each_run(
        samples, [](const Sample& sample) { return sample.event; },
        [&](Samples run) { add_profile({scope_profiles, kProfile}, run); });
  }

  void add_type(pbf_writer message, std::string_view type, std::string_view unit) {
    enum : uint8_t { kType = 1, kUnit };
    message.add_int32(kType, dictionary_.string(type));
    message.add_int32(kUnit, dictionary_.string(unit));
  }

  void add_profile(pbf_writer message, Samples samples) {
    enum : uint8_t { kSampleType = 1, kSample, kTime, kDuration, kPeriodType, kPeriod };
    const Event& event = profile_.events[samples.front().event];
    const std::string type = type_name(event.name);
    const char* const unit = event.unit == Unit::nanoseconds ? "nanoseconds"
                             : event.unit == Unit::bytes     ? "bytes"
                                                             : "count";
    const bool has_period = event.unit == Unit::samples && event.period_ns != 0;
    add_type({message, kSampleType}, has_period ? "samples" : type, unit);
    if (is_memory_type(type)) {
      add_type({message, kPeriodType}, std::string(kMemoryPeriodType), "bytes");
    } else {
      add_type({message, kPeriodType}, type, has_period ? "nanoseconds" : unit);
    }
    // Pyroscope knows off_cpu by its having no period, and refuses any other type that has none.
    if (type != "off_cpu") message.add_uint64(kPeriod, has_period ? event.period_ns : 1);
    // Every timestamp must fall before the end.
    const int64_t last = std::ranges::max(samples, {}, &Sample::time_ns).time_ns;
    message.add_fixed64(kTime, profile_.start_epoch_ns);
    message.add_uint64(kDuration, std::max(profile_.duration_ns, last + 1));
    const Shape shape = shape_of(event, samples);
    const auto add = [&](Samples run) { add_sample({message, kSample}, run, shape); };
    if (shape != Shape::times_and_values) return for_each_run(samples, identity, add);
    // Pyroscope refuses a Sample that has more than one value.
    for (const Sample& sample : samples) add({&sample, 1});
  }

  const Labels& context_of(const Sample& sample) const {
    return sample.context == kNoContext ? no_labels_ : profile_.contexts[sample.context];
  }

  // Some Go programs label only the span. Returns zero, which is no link, if there is no span.
  int32_t link_of(const Sample& sample) {
    const auto bytes_of = [&](std::string_view name, size_t digits) {
      const std::string_view id = span_label_in(context_of(sample), name);
      return id.empty() ? std::string(digits / 2, '\0')
                        : absl::HexStringToBytes({id.data(), id.size()});
    };
    if (span_label_in(context_of(sample), key::kSpan).empty()) return 0;
    return dictionary_.link(bytes_of(key::kTrace, kTraceIdDigits),
                            bytes_of(key::kSpan, kSpanIdDigits));
  }

  std::vector<int32_t> attributes_of(const Sample& sample, bool has_link) {
    const Thread& thread = profile_.threads[sample.thread];
    std::map<std::string_view, Value> attributes;
    for (const auto& [key, text] : sample_labels(thread)) attributes[key] = text;
    for (const auto& [key, text] : context_of(sample)) {
      if (!has_link || !is_span_label(key, text)) attributes[key] = text;
    }
    if (!thread.name.empty()) attributes["thread.name"] = thread.name;
    if (thread.tid != 0) attributes["thread.id"] = int64_t{thread.tid};
    if (sample.cpu != Sample::kNoCpu) attributes["cpu.logical_number"] = int64_t{sample.cpu};
    std::vector<int32_t> indices;
    indices.reserve(attributes.size());
    for (const auto& [key, value] : attributes)
      indices.push_back(dictionary_.attribute(key, value));
    return indices;
  }

  void add_sample(pbf_writer message, Samples run, Shape shape) {
    enum : uint8_t { kStack = 1, kAttributes = 2, kLink = 3, kValues = 4, kTimes = 5 };
    message.add_int32(kStack, dictionary_.stack(run.front().stack));
    const int32_t link = link_of(run.front());
    if (link != 0) message.add_int32(kLink, link);
    const std::vector<int32_t> attributes = attributes_of(run.front(), link != 0);
    message.add_packed_int32(kAttributes, attributes.begin(), attributes.end());
    std::vector<int64_t> values(shape == Shape::sum ? 1 : 0);
    std::vector<uint64_t> times;
    for (const Sample& sample : run) {
      if (shape == Shape::sum) values.front() += sample.value;
      if (shape == Shape::times_and_values) values.push_back(sample.value);
      if (shape != Shape::sum)
        times.push_back(uint64_t{0} + profile_.start_epoch_ns + sample.time_ns);
    }
    message.add_packed_int64(kValues, values.begin(), values.end());
    message.add_packed_fixed64(kTimes, times.begin(), times.end());
  }

  const Profile& profile_;
  const OtlpOptions& options_;
  const Labels no_labels_;
  Dictionary dictionary_;
};

}  // namespace

std::string encode_otlp(const Profile& profile, const OtlpOptions& options) {
  return Encoder(profile, options).encode();
}

void write_otlp(const Profile& profile, EventId /*shown*/, const ByteSink& sink) {
  sink(encode_otlp(profile));
}

}  // namespace unspool::formats
