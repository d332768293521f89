#include "formats/pprof_label_reader.h"

#include <optional>

#include "formats/pprof_schema.h"

namespace unspool::formats::pprof {
namespace {

std::string_view without_cause_prefix(std::string_view key) {
  return key.substr(key.starts_with(kCauseLabelPrefix) ? kCauseLabelPrefix.size() : 0);
}

}  // namespace

bool LabelReader::is_foreign_context(std::string_view key) const {
  return notes_.events.empty() && key != kProcessLabel && key != kThreadLabel && key != kPidLabel &&
         key != kTidLabel;
}

bool LabelReader::add(uint64_t key, uint64_t text, uint64_t number, bool has_unit) {
  if (text == 0) {
    const std::string_view name = without_cause_prefix(view_(key));
    // pprof takes the numbers of these two keys for sizes, though they have no unit.
    const bool is_measurement =
        has_unit || name == "bytes" || name == "alignment" || name == kCpuLabel;
    const bool is_id = number != 0 && !is_measurement && is_foreign_context(name);
    if (name != kPidLabel && name != kTidLabel && !is_id) return false;
  }
  labels_.push_back({key, text, number});
  return true;
}

LabelReader::Owners LabelReader::finish_sample() {
  const auto [entry, is_new] = known_.try_emplace(labels_);
  labels_.clear();
  Owners& owners = entry->second;
  if (!is_new) return owners;

  profile::Thread thread;
  std::optional<profile::Thread> cause;
  profile::Labels context;
  for (const auto& [key_index, text_index, number] : entry->first) {
    const std::string_view key = view_(key_index);
    const std::string_view text = view_(text_index);
    if (const auto found = notes_.context_keys.find(key); found != notes_.context_keys.end()) {
      context.emplace_back(copy_(found->second), copy_(text));
    } else if (key.starts_with(kCauseLabelPrefix)) {
      add_to(cause ? *cause : cause.emplace(), without_cause_prefix(key), text, number);
    } else if (is_foreign_context(key)) {
      context.emplace_back(
          copy_(key), text.empty() ? std::to_string(static_cast<int64_t>(number)) : copy_(text));
    } else {
      add_to(thread, key, text, number);
    }
  }
  owners.thread = builder_.intern(thread);
  if (cause) owners.cause = builder_.intern(*cause);
  context = profile::as_context(context);
  if (!context.empty()) owners.context = builder_.intern(context);
  return owners;
}

void LabelReader::add_to(profile::Thread& thread, std::string_view key, std::string_view text,
                         uint64_t number) {
  if (text.empty()) {
    if (key == kPidLabel) thread.pid = static_cast<uint32_t>(number);
    if (key == kTidLabel) thread.tid = static_cast<uint32_t>(number);
  } else if (key == kProcessLabel && thread.process_name.empty()) {
    thread.process_name = copy_(text);
  } else if (key == kThreadLabel && thread.name.empty()) {
    thread.name = copy_(text);
  } else {
    thread.labels.emplace_back(copy_(key), copy_(text));
  }
}

}  // namespace unspool::formats::pprof
