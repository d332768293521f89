#include "formats/pprof_labels.h"

#include <protozero/pbf_builder.hpp>

#include <map>
#include <set>

#include "formats/pprof_schema.h"

namespace unspool::formats::pprof {
namespace {

using namespace profile;

// A label whose number is zero vanishes unless it has a unit.
void add_label(std::string& message, uint32_t key, LabelField field, uint64_t value,
               uint32_t unit = 0) {
  if (value == 0 && unit == 0) return;
  protozero::pbf_builder<SampleField> sample(message);
  protozero::pbf_builder<LabelField> label(sample, SampleField::label);
  label.add_uint64(LabelField::key, key);
  if (unit != 0) label.add_uint64(LabelField::num_unit, unit);
  if (value != 0) label.add_uint64(field, value);
}

// Returns the key that each context label has in the file. That is its own, so that pprof's
// -tagfocus finds it, unless a reader would then take it for a label of the thread.
std::map<std::string, std::string> choose_context_keys(const Profile& profile) {
  std::map<std::string, std::string> written;
  for (const Labels& context : profile.contexts) {
    for (const auto& [key, value] : context) written.try_emplace(key, key);
  }
  if (written.empty()) return written;

  std::set<std::string, std::less<>> taken;
  for (const std::string_view key :
       {kProcessLabel, kThreadLabel, kPidLabel, kTidLabel, kCpuLabel, kTimeLabel, kDurationLabel}) {
    taken.emplace(key);
  }
  for (const Thread& thread : profile.threads) {
    for (const auto& [key, value] : thread.labels) taken.insert(key);
  }
  for (auto& [key, in_file] : written) {
    while (in_file.empty() || in_file.starts_with(kCauseLabelPrefix) ||
           !taken.insert(in_file).second) {
      in_file.insert(0, "context.");
    }
  }
  return written;
}

}  // namespace

LabelWriter::LabelWriter(const Profile& profile, StringTable& strings, Notes& notes)
    : strings_(strings),
      cpu_key_(strings.index(kCpuLabel)),
      cpu_unit_(strings.index("id")),
      time_key_(strings.index(kTimeLabel)),
      duration_key_(strings.index(kDurationLabel)),
      time_unit_(strings.index("nanoseconds")) {
  for (const Thread& thread : profile.threads) threads_.push_back(encode(thread, ""));
  for (const Sample& sample : profile.samples) {
    if (sample.cause == kNoCause || causes_.contains(sample.cause)) continue;
    causes_[sample.cause] = encode(profile.threads[sample.cause], kCauseLabelPrefix);
  }
  const std::map<std::string, std::string> keys = choose_context_keys(profile);
  for (const auto& [key, in_file] : keys) notes.context_keys[in_file] = key;
  for (const Labels& context : profile.contexts) {
    std::string& encoded = contexts_.emplace_back();
    for (const auto& [key, value] : context) add_text(encoded, keys.at(key), value);
  }
}

void LabelWriter::append(const Sample& sample, std::string& message) const {
  message += threads_[sample.thread];
  if (sample.context != kNoContext) message += contexts_[sample.context];
  if (sample.cause != kNoCause) message += causes_.at(sample.cause);
  if (sample.cpu != Sample::kNoCpu)
    add_label(message, cpu_key_, LabelField::num, sample.cpu, cpu_unit_);
  if (sample.time_ns != Sample::kNoTime) {
    add_label(message, time_key_, LabelField::num, sample.time_ns, time_unit_);
  }
  if (sample.duration_ns != 0) {
    add_label(message, duration_key_, LabelField::num, sample.duration_ns, time_unit_);
  }
}

std::string LabelWriter::encode(const Thread& thread, std::string_view prefix) {
  const auto full = [prefix](std::string_view key) { return std::string(prefix).append(key); };
  std::string encoded;
  add_text(encoded, full(kProcessLabel), thread.process_name);
  add_text(encoded, full(kThreadLabel), thread.name);
  add_label(encoded, strings_.index(full(kPidLabel)), LabelField::num, thread.pid);
  add_label(encoded, strings_.index(full(kTidLabel)), LabelField::num, thread.tid);
  for (const auto& [key, text] : thread.labels) add_text(encoded, full(key), text);
  return encoded;
}

void LabelWriter::add_text(std::string& message, std::string_view key, std::string_view text) {
  const uint32_t key_index = strings_.index(key);
  add_label(message, key_index, LabelField::str, strings_.index(text));
}

}  // namespace unspool::formats::pprof
