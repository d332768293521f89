#include "import/perf_header.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "elf/notes.h"

namespace unspool::import {
namespace {

// The bits of the features, from perf.data-file-format.txt in Linux's tools/perf.
constexpr uint64_t kBuildIds = 2;
constexpr uint64_t kHostName = 3;
constexpr uint64_t kKernelRelease = 4;
constexpr uint64_t kArchitecture = 6;
constexpr uint64_t kCommandLine = 11;
constexpr uint64_t kEventNames = 12;
constexpr uint64_t kSplitByThread = 24;
constexpr uint64_t kClock = 29;

constexpr size_t kMostEvents = 65536;

std::string read_text(ByteReader& reader) {
  const std::string_view padded = as_text(reader.take(reader.read<uint32_t>()));
  return std::string(padded.substr(0, padded.find('\0')));
}

utsname this_machine() {
  utsname names{};
  uname(&names);
  return names;
}

void read_event_names(ByteReader reader, std::vector<PerfEvent>& events) {
  const auto count = reader.read<uint32_t>();
  const auto attr_size = reader.read<uint32_t>();
  for (size_t index = 0; index < std::min<size_t>(count, events.size()); ++index) {
    reader.skip(attr_size);
    const uint64_t ids = reader.read<uint32_t>();
    events[index].name = read_text(reader);
    reader.skip(ids * sizeof(uint64_t));
  }
}

}  // namespace

void PerfHeader::add_event(ByteSpan attr, ByteSpan ids) {
  if (events.size() == kMostEvents) {
    throw Error(ErrorKind::bad_input, "it has over the limit of {} events", kMostEvents);
  }
  if (attr.size() < PERF_ATTR_SIZE_VER0) {
    throw Error(ErrorKind::bad_input, "the description of an event is damaged");
  }
  for (ByteReader reader(ids); !reader.at_end();) {
    events_by_id[reader.read<uint64_t>()] = events.size();
  }
  std::memcpy(&events.emplace_back().attr, attr.data(),
              std::min(attr.size(), sizeof(perf_event_attr)));
}

void PerfHeader::add_feature(uint64_t bit, ByteSpan bytes) {
  ByteReader reader(bytes);
  switch (bit) {
    case kHostName: host_name = read_text(reader); break;
    case kKernelRelease: kernel_release = read_text(reader); break;
    case kArchitecture: architecture = read_text(reader); break;
    case kEventNames: read_event_names(reader, events); break;
    case kBuildIds:
      while (!reader.at_end()) {
        const size_t size = ByteReader(reader).read<perf_event_header>().size;
        add_build_id(reader.take(std::max(size, sizeof(perf_event_header))));
      }
      break;
    case kCommandLine:
      for (auto left = reader.read<uint32_t>(); left > 0 && !reader.at_end(); --left) {
        command_line.push_back(read_text(reader));
      }
      break;
    case kClock: {
      reader.skip(8);  // A version, and which clock it is.
      const auto epoch_ns = reader.read<uint64_t>();
      clock_to_epoch_ns = epoch_ns - reader.read<uint64_t>();
      break;
    }
    case kSplitByThread:
      throw Error(ErrorKind::unsupported, "its samples are spread over a folder of files")
          .with_remedy("record without --threads, or give the text of 'perf script'");
    default: break;
  }
}

void PerfHeader::add_build_id(ByteSpan record) {
  constexpr uint16_t kHasSize = 1 << 15;
  constexpr size_t kLongest = 20;
  ByteReader reader(record);
  const uint16_t misc = reader.read<perf_event_header>().misc;
  reader.skip(sizeof(pid_t));
  const ByteSpan room = reader.take(kLongest);
  const size_t size = reader.read<uint32_t>() & 0xff;
  const std::string path(reader.c_string());
  if (!reader.ok() || (misc & PERF_RECORD_MISC_CPUMODE_MASK) >= PERF_RECORD_MISC_GUEST_KERNEL)
    return;
  ByteSpan id = room.first((misc & kHasSize) != 0 ? std::min(size, kLongest) : kLongest);
  // Before Linux 5.11, perf padded a shorter ID with zeros.
  while ((misc & kHasSize) == 0 && id.size() > 8 && number_at<uint32_t>(id, id.size() - 4) == 0) {
    id = id.first(id.size() - 4);
  }
  build_ids[path] = elf::to_hex(id);
}

void PerfHeader::update_event(ByteSpan record) {
  constexpr uint64_t kNewName = 2;
  ByteReader reader(record);
  reader.skip(sizeof(perf_event_header));
  const auto what = reader.read<uint64_t>();
  const auto event = events_by_id.find(reader.read<uint64_t>());
  if (what == kNewName && event != events_by_id.end())
    events[event->second].name = reader.c_string();
}

bool PerfHeader::is_from_this_host() const {
  return host_name.empty() || host_name == this_machine().nodename;
}

bool PerfHeader::is_from_this_kernel() const {
  return is_from_this_host() &&
         (kernel_release.empty() || kernel_release == this_machine().release);
}

bool PerfHeader::has_our_architecture() const {
  return architecture.empty() || architecture == this_machine().machine;
}

}  // namespace unspool::import
