#include "import/perf_sample.h"

#include <bit>

#include "base/error.h"

namespace unspool::import {
namespace {

constexpr uint64_t kWord = sizeof(uint64_t);

// Each of `fields` that the event has takes one word.
uint64_t size_of(const perf_event_attr& attr, uint64_t fields) {
  return kWord * std::popcount(attr.sample_type & fields);
}

// perf sees to it that the id has the same place in the samples of all events.
std::optional<uint32_t> event_of(const PerfHeader& header, ByteReader body) {
  const perf_event_attr& first = header.events.front().attr;
  if (header.events.size() == 1) return 0;
  if ((first.sample_type & PERF_SAMPLE_IDENTIFIER) == 0) {
    if ((first.sample_type & PERF_SAMPLE_ID) == 0) return 0;
    body.skip(
        size_of(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
  }
  const auto found = header.events_by_id.find(body.read<uint64_t>());
  return found != header.events_by_id.end() ? std::optional(found->second) : std::nullopt;
}

ByteSpan take_array(ByteReader& body, uint64_t count, uint64_t item_size) {
  return body.take(std::min<uint64_t>(count, UINT32_MAX) * item_size);
}

std::vector<std::pair<uint64_t, uint64_t>> read_counts(ByteReader& body, uint64_t format) {
  constexpr uint64_t kTimes = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const uint64_t counters = is_group ? body.read<uint64_t>() : 1;
  body.skip(kWord * std::popcount(format & kTimes));
  const uint64_t size = kWord * (1 + std::popcount(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
  ByteReader entries(take_array(body, counters, size));
  std::vector<std::pair<uint64_t, uint64_t>> counts;
  while (is_group && (format & PERF_FORMAT_ID) != 0 && !entries.at_end()) {
    const ByteSpan entry = entries.take(size);
    counts.emplace_back(number_at<uint64_t>(entry, kWord), number_at<uint64_t>(entry, 0));
  }
  return counts;
}

void skip_branches(ByteReader& body, uint64_t type) {
  constexpr uint64_t kHasCounters = 1 << 19;  // Since Linux 6.8.
  const auto branches = body.read<uint64_t>();
  if ((type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) body.skip(kWord);
  take_array(body, branches, kWord * ((type & kHasCounters) != 0 ? 4 : 3));
}

}  // namespace

std::optional<PerfSample> PerfSample::parse(const PerfHeader& header, ByteSpan record) {
  ByteReader body(record);
  PerfSample sample;
  sample.mode = body.read<perf_event_header>().misc & PERF_RECORD_MISC_CPUMODE_MASK;
  const std::optional<uint32_t> event = event_of(header, body);
  if (!event) return std::nullopt;
  sample.event = *event;
  const perf_event_attr& attr = header.events[*event].attr;
  const auto has = [&](uint64_t field) { return (attr.sample_type & field) != 0; };

  body.skip(size_of(attr, PERF_SAMPLE_IDENTIFIER));
  if (has(PERF_SAMPLE_IP)) sample.ip = body.read<uint64_t>();
  if (has(PERF_SAMPLE_TID)) {
    sample.pid = body.read<uint32_t>();
    sample.tid = body.read<uint32_t>();
  }
  if (has(PERF_SAMPLE_TIME)) sample.time = body.read<uint64_t>();
  body.skip(size_of(attr, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if (has(PERF_SAMPLE_CPU)) sample.cpu = static_cast<uint32_t>(body.read<uint64_t>());
  sample.period = has(PERF_SAMPLE_PERIOD) ? body.read<uint64_t>()
                  : attr.freq != 0        ? 1
                                          : attr.sample_period;
  if (has(PERF_SAMPLE_READ)) sample.counts = read_counts(body, attr.read_format);
  if (has(PERF_SAMPLE_CALLCHAIN))
    sample.call_chain = take_array(body, body.read<uint64_t>(), kWord);
  if (has(PERF_SAMPLE_RAW)) body.skip(body.read<uint32_t>());
  if (has(PERF_SAMPLE_BRANCH_STACK)) skip_branches(body, attr.branch_sample_type);
  if (!body.ok()) throw Error(ErrorKind::bad_input, "a sample is shorter than its fields");
  sample.user_state = body;
  return sample;
}

uint64_t time_of(const PerfHeader& header, ByteSpan record) {
  if (ByteReader(record).read<perf_event_header>().type == PERF_RECORD_SAMPLE) {
    const std::optional<PerfSample> sample = PerfSample::parse(header, record);
    return sample ? sample->time : 0;
  }
  // Any other record ends in a few of a sample's fields.
  const perf_event_attr* attr = &header.events.front().attr;
  if ((attr->sample_type & PERF_SAMPLE_IDENTIFIER) != 0) {
    const auto found = header.events_by_id.find(number_at<uint64_t>(record, record.size() - kWord));
    if (found != header.events_by_id.end()) attr = &header.events[found->second].attr;
  }
  if (attr->sample_id_all == 0 || (attr->sample_type & PERF_SAMPLE_TIME) == 0) return 0;
  const uint64_t from_end =
      size_of(*attr, PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                         PERF_SAMPLE_IDENTIFIER);
  return number_at<uint64_t>(record, record.size() - from_end);
}

CallChain::CallChain(const PerfSample& sample) {
  uint64_t context = PERF_CONTEXT_USER;
  for (ByteReader reader(sample.call_chain); !reader.at_end();) {
    const auto address = reader.read<uint64_t>();
    // In user space, such a number is only what a broken chain of frame pointers led to.
    if (address >= PERF_CONTEXT_MAX && user.empty()) {
      context = address;
    } else if (context == PERF_CONTEXT_KERNEL) {
      kernel.push_back(address);
    } else if (context == PERF_CONTEXT_USER) {
      user.push_back(user.empty() ? address : address - 1);
    } else {
      has_other_frames = true;
    }
  }
  if (kernel.empty() && sample.mode == PERF_RECORD_MISC_KERNEL) kernel.push_back(sample.ip);
  if (user.empty() && sample.mode == PERF_RECORD_MISC_USER) user.push_back(sample.ip);
}

}  // namespace unspool::import
