#include "push/sinks/series.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/text.h"
#include "formats/pprof.h"
#include "profile/contexts.h"
#include "profile/memory_types.h"
#include "profile/spans.h"
#include "profile/subset.h"
#include "push/sinks/series_labels.h"

namespace unspool::push {
namespace {

using namespace profile;
using LabelsByName = std::map<std::string, std::string>;

std::string series_name(const Event& event) {
  if (event.name == "cpu") return "process_cpu";
  return is_memory_type(event.name) ? "memory" : identifier(event.name);
}

LabelsByName labels_of(const Thread& thread, const Labels& context, const Event& event,
                       ThreadNames thread_names) {
  LabelsByName labels{{"__name__", series_name(event)}};
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) labels[identifier(std::string(key))] = printable(value);
  };
  add(profile::key::kProcessName, thread.process_name);
  if (thread_names == ThreadNames::on_series) add(profile::key::kThreadName, thread.name);
  for (const auto& [name, value] : thread.labels) add(name, value);
  for (const auto& [name, value] : context) {
    if (!is_span_label(name, value)) add(name, value);
  }
  return labels;
}

std::string pprof_of(const Profile& whole, std::span<const Sample> samples,
                     ThreadNames thread_names) {
  Profile profile = subset_of(whole, samples).profile;
  profile.events[0].name = identifier(profile.events[0].name);
  for (Thread& thread : profile.threads) {
    thread = {.name = thread_names == ThreadNames::on_samples ? thread.name : ""};
  }
  // Pyroscope keeps this one label of a sample out of the series, and finds a span's profile by it.
  const LabelKeys kept{std::string(profile::key::kSpan)};
  rewrite_contexts(profile, [&](const Labels& context) { return only_keys(context, kept); });
  std::string pprof;
  formats::write_pprof_for_server(profile, formats::append_to(pprof));
  return pprof;
}

struct Sums {
  std::vector<size_t> members;
  std::vector<Sample> samples;
  absl::flat_hash_map<std::tuple<std::string_view, StackId, ContextId>, size_t> indices;
};

}  // namespace

uint64_t Series::unpacked_bytes() const {
  ByteReader trailer(as_bytes(pprof).last(sizeof(uint32_t)));
  return trailer.read<uint32_t>();
}

void Series::write_labels(protozero::pbf_writer& message, protozero::pbf_tag_type field) const {
  enum : uint8_t { kName = 1, kValue };
  for (const auto& [name, value] : labels) {
    protozero::pbf_writer label(message, field);
    label.add_string(kName, name);
    label.add_string(kValue, value);
  }
}

std::vector<Series> series_of(const Profile& profile, ThreadNames thread_names) {
  std::map<LabelsByName, Sums> by_labels;
  absl::flat_hash_map<std::pair<ThreadId, ContextId>, Sums*> by_owners;
  const Labels no_labels;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    const Thread& thread = profile.threads[sample.thread];
    const Labels& context =
        sample.context != kNoContext ? profile.contexts[sample.context] : no_labels;
    Sums*& sums = by_owners[{sample.thread, sample.context}];
    if (sums == nullptr)
      sums = &by_labels[labels_of(thread, context, profile.events[0], thread_names)];
    const bool keeps_span = thread_names == ThreadNames::on_samples &&
                            !span_label_in(context, profile::key::kSpan).empty();
    const ContextId span = keeps_span ? sample.context : kNoContext;
    const auto [entry, is_new] =
        sums->indices.try_emplace({thread.name, sample.stack, span}, sums->samples.size());
    if (is_new)
      sums->samples.push_back({.stack = sample.stack, .thread = sample.thread, .context = span});
    sums->samples[entry->second].value += sample.value;
    sums->members.push_back(index);
  }
  std::vector<Series> all;
  all.reserve(by_labels.size());
  for (auto& [labels, sums] : by_labels) {
    all.push_back({labels, pprof_of(profile, sums.samples, thread_names), std::move(sums.members)});
  }
  return all;
}

}  // namespace unspool::push
