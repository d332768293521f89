#include "import/perf_replay.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "elf/notes.h"
#include "formats/read.h"
#include "profile/builder.h"
#include "stacks/perf_user_state.h"
#include "stacks/process_records.h"

namespace unspool::import {
namespace {

stacks::Options replay_options() {
  stacks::Options options;
  options.target.all = true;
  // Every other runtime has to read its process.
  options.runtimes = {{"jit"}};
  options.reads_labels = false;
  return options;
}

}  // namespace

PerfReplay::PerfReplay(const PerfHeader& header, RecordedSystem& system, RecordedKernel& kernel,
                       symbols::Symbolizer& symbolizer, Log& log)
    : header_(header),
      system_(system),
      kernel_(kernel),
      can_walk_(header.has_our_architecture()),
      assembly_(
          system, replay_options(),
          std::vector(header.events.size(), profile::Event{.unit = profile::Unit::events}),
          [](auto, const auto&) {}, log),
      chain_endings_(assembly_.frame_info, symbolizer) {}

void PerfReplay::handle(ByteSpan record) {
  constexpr uint16_t kWasFiltered = 1 << 15;
  constexpr uint32_t kMost = UINT32_MAX;  // A damaged count must not overflow the sums.
  const auto header = ByteReader(record).read<perf_event_header>();
  const auto count_at = [&](size_t word) {
    return std::min<uint64_t>(kMost, number_at<uint64_t>(record, word * sizeof(uint64_t)));
  };
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      if (const auto sample = PerfSample::parse(header_, record)) return handle_sample(*sample);
      return assembly_.recorder.add_lost(1);
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2: return handle_mapping(ByteReader(record));
    case PERF_RECORD_KSYMBOL: return kernel_.on_symbol(record);
    case PERF_RECORD_LOST: lost_records_ += count_at(2); return;
    case PERF_RECORD_LOST_SAMPLES:
      if ((header.misc & kWasFiltered) == 0) lost_samples_ += count_at(1);
      return;
    case PERF_RECORD_FORK:
      // perf makes up such a fork for each process that was already running, and lists its
      // mappings.
      if ((header.misc & PERF_RECORD_MISC_FORK_EXEC) != 0) return;
      [[fallthrough]];
    case PERF_RECORD_COMM:
    case PERF_RECORD_EXIT: return stacks::handle_process_record(record, assembly_);
    default: return;
  }
}

void PerfReplay::handle_mapping(ByteReader body) {
  const auto header = body.read<perf_event_header>();
  const auto pid = body.read<Pid>();
  const auto tid = body.read<Pid>();
  process::MapsEntry entry{.start = RuntimeAddress(body.read<uint64_t>()),
                           .executable = (header.misc & PERF_RECORD_MISC_MMAP_DATA) == 0};
  entry.end = entry.start + std::min(body.read<uint64_t>(), ~entry.start.value);
  entry.offset = FileOffset(body.read<uint64_t>());
  std::string build_id;
  if (header.type == PERF_RECORD_MMAP2) {
    // Either the size of a build ID and that ID, or the device, the inode and its generation.
    ByteReader identity(body.take(24));
    if ((header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      build_id = elf::to_hex(identity.take(identity.read<uint32_t>() & 0xff));
    } else {
      identity.skip(sizeof(uint64_t));
      entry.inode = identity.read<uint64_t>();
      entry.generation = identity.read<uint32_t>();
    }
    body.skip(2 * sizeof(uint32_t));  // The protection and the flags.
  }
  entry.path = process::without_deleted_mark(body.c_string());
  if (!body.ok()) throw Error(ErrorKind::bad_input, "the record of a mapping is damaged");
  if (!entry.executable || entry.start == entry.end) return;

  const uint16_t mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (mode == PERF_RECORD_MISC_KERNEL) return kernel_.on_map(entry, build_id);
  if (mode != PERF_RECORD_MISC_USER) return;
  system_.identify(entry, std::move(build_id));
  assembly_.processes.on_map(pid, tid, entry);
}

const stacks::Stack& PerfReplay::stack_of(const PerfSample& sample) {
  constexpr uint64_t kCopy = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  const perf_event_attr& attr = header_.events[sample.event].attr;
  process::Process& process = assembly_.processes.get(sample.pid);
  const bool is_idle = sample.tid == 0 && (attr.sample_type & PERF_SAMPLE_TID) != 0;
  CallChain chain(sample);
  stacks::RawStack raw{
      .tid = sample.tid,
      .thread_name = is_idle ? "swapper" : std::string_view(process.name_of(sample.tid)),
      .kernel_frames = chain.kernel,
      .time = sample.time};
  if ((attr.sample_type & kCopy) == kCopy) {
    if (can_walk_) {
      ByteReader body = sample.user_state;
      const stacks::PerfUserState user_state(body, attr.sample_regs_user);
      user_state.hand_off(process, raw);
      return assembly_.stack_builder.build(process, raw);
    }
    assembly_.log.warn("stacks that were copied on {} can be walked only on such a machine",
                       printable(header_.architecture));
  }
  raw.ending = chain_endings_.finish(chain, attr, *process.space);
  raw.user_frames = chain.user;
  return assembly_.stack_builder.build(process, raw);
}

void PerfReplay::handle_sample(const PerfSample& sample) {
  // `perf record --off-cpu` dates its sums at the end of time.
  constexpr uint64_t kLongestRecording = uint64_t{1} << 58;
  if (samples_++ == 0) first_time_ = sample.time;
  if (samples_ > formats::kMostSamples ||
      assembly_.recorder.bytes() > formats::kMostFileBytes * 2) {
    throw Error(ErrorKind::bad_input, "it is over the limit of {} samples, or of {} of stacks",
                format_count(formats::kMostSamples), format_size(formats::kMostFileBytes * 2));
  }
  const uint64_t elapsed = sample.time - first_time_;
  if (elapsed < kLongestRecording) duration_ = std::max(duration_, elapsed);
  const bool has_cpu = sample.cpu.value_or(UINT32_MAX) <= INT16_MAX;
  const stacks::Occurrence occurrence{
      .time = std::min(elapsed, duration_),
      .tid = sample.tid,
      .cpu = has_cpu ? static_cast<int16_t>(sample.cpu.value_or(0)) : profile::Sample::kNoCpu};
  const stacks::Stack& stack = stack_of(sample);
  assembly_.recorder.add(stack, occurrence, sample.event, count_in(sample.period));
  // The other counters of a group take no samples. What they have counted since the last one is
  // its.
  for (const auto& [id, count] : sample.counts) {
    const auto member = header_.events_by_id.find(id);
    if (member == header_.events_by_id.end() || member->second == sample.event) continue;
    const bool is_by_thread = header_.events[sample.event].attr.inherit != 0;
    const uint64_t before = std::exchange(last_counts_[{id, is_by_thread ? sample.tid : 0}], count);
    if (count <= before) continue;
    assembly_.recorder.add_uncounted(stack, occurrence, member->second, count_in(count - before));
  }
}

int64_t PerfReplay::count_in(uint64_t period) {
  if (period > profile::kMostTotalValue - total_) {
    throw Error(ErrorKind::bad_input, "the periods add up to over the limit of {}",
                profile::kMostTotalValue);
  }
  total_ += period;
  return static_cast<int64_t>(period);
}

stacks::Recording PerfReplay::finish() {
  assembly_.recorder.add_lost(std::max(lost_records_, lost_samples_));
  return assembly_.recorder.take(duration_);
}

}  // namespace unspool::import
