#include "runtimes/otel/process_context.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/proto_message.h"
#include "base/units.h"
#include "profile/label_keys.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::otel {
namespace {

constexpr uint64_t kMostPayloadBytes = kMiB;
constexpr size_t kMostLabels = 8;  // Pyroscope refuses a series that has over 30 in all.
constexpr uint64_t kShortestSearchGap = 20 * kMillisecond;
constexpr uint64_t kLongestSearchGap = 60 * kSecond;

struct Header {
  bool is_known() const {
    return std::string_view(signature.data(), signature.size()) == "OTEL_CTX" && version == 2;
  }

  std::array<char, 8> signature;
  uint32_t version;
  uint32_t payload_size;
  uint64_t published_at;  // It is zero while the payload is being changed.
  uint64_t payload;
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

// A profile says most of this already, servers limit the labels of a series, and a command line may
// hold secrets.
bool is_left_out(std::string_view key) {
  return starts_with_any(key, {"process.", "host.", "os.", "telemetry."});
}

// Returns an AnyValue that is a string or an integer, and nothing for any other.
std::string text_of(const ProtoMessage& value) {
  enum : uint8_t { kString = 1, kInteger = 3 };
  const auto number = static_cast<int64_t>(value.number(kInteger));
  return number != 0 ? std::to_string(number) : std::string(value.text(kString));
}

}  // namespace

// The mapping holds no code, so the kernel does not report it. Most processes never make one, and
// so each search waits longer than the last.
void ProcessContext::search() {
  if (read_at_ < next_search_) return;
  search_gap_ = std::clamp(4 * search_gap_, kShortestSearchGap, kLongestSearchGap);
  next_search_ = read_at_ + search_gap_;
  // Many a brief process has gone by now, and /proc is slow to say so.
  if (!system_.exists(pid_)) return;
  for (const process::MapsEntry& entry : system_.read_maps(pid_).entries) {
    if (starts_with_any(entry.path,
                        {"/memfd:OTEL_CTX", "[anon:OTEL_CTX]", "[anon_shmem:OTEL_CTX]"}) &&
        Memory(system_, pid_).number<Header>(entry.start.value).is_known()) {
      address_ = entry.start.value;
    }
  }
}

void ProcessContext::update(uint64_t time) {
  if (time < read_at_) return;
  read_at_ = monotonic_ns();
  if (address_ == 0) search();
  if (address_ == 0) return;
  const Memory memory(system_, pid_);
  const auto header = memory.number<Header>(address_);
  if (!header.is_known()) address_ = 0;
  if (address_ == 0 || header.published_at == 0 || header.published_at == published_at_ ||
      header.payload_size > kMostPayloadBytes) {
    return;
  }
  const Bytes payload = memory.bytes(header.payload, header.payload_size);
  if (memory.number<Header>(address_).published_at != header.published_at) return;
  published_at_ = header.published_at;
  published_ = parse_process_context(as_text(payload));
}

Published parse_process_context(std::string_view payload) {
  enum : uint8_t { kResource = 1, kOtherAttributes = 2, kAttributes = 1, kKey = 1, kValue = 2 };
  enum : uint8_t { kArray = 5, kItems = 1 };
  const ProtoMessage context(payload);
  Published published;
  std::vector<ProtoMessage> attributes = context.message(kResource).messages(kAttributes);
  std::ranges::stable_partition(attributes, [](const ProtoMessage& attribute) {
    return starts_with_any(attribute.text(kKey), {"service.", "deployment."});
  });
  for (const ProtoMessage& attribute : attributes) {
    const std::string_view key = attribute.text(kKey).substr(0, profile::kMostValueBytes);
    if (key.empty() || is_left_out(key) || published.labels.size() == kMostLabels) continue;
    profile::set_label(published.labels, key, text_of(attribute.message(kValue)));
  }
  for (const ProtoMessage& attribute : context.messages(kOtherAttributes)) {
    if (attribute.text(kKey) != "threadlocal.attribute_key_map") continue;
    published.thread_keys.clear();
    for (const ProtoMessage& key : attribute.message(kValue).message(kArray).messages(kItems)) {
      if (published.thread_keys.size() <= UINT8_MAX) published.thread_keys.push_back(text_of(key));
    }
  }
  return published;
}

}  // namespace unspool::runtimes::otel
