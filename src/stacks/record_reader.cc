#include "stacks/record_reader.h"

#include <cstring>

namespace unspool::stacks {
namespace {

template <class Record>
const Record& as(ByteSpan record) {
  return *reinterpret_cast<const Record*>(record.data());
}

unwind::Ending ending_of(uint8_t outcome) {
  using unwind::Ending;
  switch (outcome) {
    case abi::WALK_COMPLETE: return Ending::complete;
    case abi::WALK_NO_USER_STACK: return Ending::no_user_stack;
    case abi::WALK_TOO_DEEP: return Ending::too_deep;
    case abi::WALK_32_BIT: return Ending::is_32_bit;
    case abi::WALK_BROKEN_CHAIN: return Ending::no_frame_pointer;
    case abi::WALK_BETWEEN_FRAMES: return Ending::between_frames;
    case abi::WALK_NO_ROOM: return Ending::buffer_full;
    default: return Ending::stack_not_copied;
  }
}

}  // namespace

void RecordReader::handle(ByteSpan record) {
  if (assembly_.options.tap) assembly_.options.tap(RecordOrigin::bpf, record);
  const auto& header = as<abi::record_header>(record);
  switch (header.kind) {
    case abi::RECORD_STACK: return handle_stack(record);
    case abi::RECORD_HAND_OFF: {
      const auto& hand_off = as<abi::hand_off_record>(record);
      pending_for(header).copy = {unwind::Registers(hand_off.registers), hand_off.hijacked,
                                  hand_off.go};
      return;
    }
    case abi::RECORD_STACK_PAGE:
      if (auto& copy = pending_for(header).copy) {
        const auto& page = as<abi::stack_page_record>(record);
        copy->pieces.push_back({page.address, Bytes(std::begin(page.bytes), std::end(page.bytes))});
      }
      return;
    case abi::RECORD_ABSENT_PAGE:
      if (auto& copy = pending_for(header).copy) {
        copy->gaps.push_back({as<abi::absent_page_record>(record).address, abi::STACK_PAGE_SIZE});
      }
      return;
    case abi::RECORD_FRAME_ENDS:
      return pending_for(header).findings.emplace().read_frame_ends_record(record);
    case abi::RECORD_RUNTIME_FRAMES:
      if (auto& findings = pending_for(header).findings) findings->read_runtime_record(record);
      return;
    case abi::RECORD_RUNTIME_TEXT:
      process_of(header);  // This may be the first that we hear of the process.
      return assembly_.runtimes.on_text(as<abi::text_record>(record),
                                        record.subspan(sizeof(abi::text_record)));
    case abi::RECORD_UNMAPPED: {
      const auto& range = as<abi::unmapped_record>(record);
      listener_.on_view_dropped(header.pid);
      return assembly_.processes.on_unmap(header.pid, RuntimeAddress(range.start),
                                          RuntimeAddress(range.end));
    }
    case abi::RECORD_TALLY: {
      const auto& tally = as<abi::tally_record>(record);
      deliver_tally(tally.key, tally.tally, header.time, false);
      return;
    }
    case abi::RECORD_CONTEXT: return handle_context(record);
    default: return listener_.on_trigger_record(header, record);
  }
}

process::Process& RecordReader::process_of(const abi::record_header& header) {
  return assembly_.processes.meet(header.pid, header.trigger == abi::ABOUT_OUTSIDER);
}

// If the times differ, what is pending was for a walk whose stack_record was lost.
RecordReader::Pending& RecordReader::pending_for(const abi::record_header& header) {
  Pending& pending = pending_[header.slot];
  if (pending.time != header.time) pending = {.time = header.time};
  return pending;
}

void RecordReader::handle_stack(ByteSpan bytes) {
  const auto& record = as<abi::stack_record>(bytes);
  const abi::record_header& header = record.header;
  const std::span frames(reinterpret_cast<const uint64_t*>(bytes.subspan(sizeof record).data()),
                         (bytes.size() - sizeof record) / sizeof(uint64_t));
  RawStack raw{
      .tid = header.tid,
      .thread_name = {record.comm, strnlen(record.comm, sizeof record.comm)},
      .kernel_frames = frames.first(record.kernel_frames),
      .user_frames = frames.subspan(record.kernel_frames, record.user_frames),
      .view_version = record.view_version != 0 ? record.view_version : UINT64_MAX,
      .ending = ending_of(record.outcome),
      .time = header.time,
  };
  const auto pending = pending_.extract(header.slot);
  if (pending && pending.mapped().time == header.time) {
    if (const auto& copy = pending.mapped().copy) raw.rest = &*copy;
    if (const auto& findings = pending.mapped().findings) raw.findings = &*findings;
  }
  process::Process& process = process_of(header);
  if (record.outcome != abi::WALK_NO_USER_STACK) {
    assembly_.processes.confirm_space(process, record.space);
  }
  const Stack& stack = assembly_.stack_builder.build(process, raw);
  listener_.on_walk(record, stack);
  if (record.key != 0) return assembly_.stacks.define(record.key, stack);

  const Occurrence occurrence{
      .time = header.time,
      .tid = header.tid,
      .cpu = static_cast<int16_t>(header.cpu),
      .event = record.event,
      .count = record.count,
      .value = record.value,
      .context = assembly_.contexts.of_record(
          header, bytes.subspan(sizeof record +
                                (sizeof(uint64_t) * (record.kernel_frames + record.user_frames))))};
  listener_.on_sample(static_cast<abi::trigger_id>(header.trigger), stack, occurrence);
}

void RecordReader::handle_context(ByteSpan bytes) {
  const auto& record = as<abi::context_record>(bytes);
  process_of(record.header);  // This may be the first that we hear of the process.
  const ByteSpan context = bytes.subspan(offsetof(abi::context_record, call));
  assembly_.stacks.define_in_context(record.key, record.stack,
                                     assembly_.contexts.of_record(record.header, context));
}

bool RecordReader::handle_tally(const abi::tally_key& key, const abi::tally& tally, uint64_t time) {
  if (!deliver_tally(key, tally, time, true)) return false;
  if (assembly_.options.tap) {
    const abi::tally_record record{{.time = time, .kind = abi::RECORD_TALLY}, key, tally};
    assembly_.options.tap(RecordOrigin::bpf,
                          {reinterpret_cast<const uint8_t*>(&record), sizeof record});
  }
  return true;
}

bool RecordReader::deliver_tally(const abi::tally_key& key, const abi::tally& tally, uint64_t time,
                                 bool can_wait) {
  const StackPtr stack = assembly_.stacks.find(key.stack);
  const Occurrence occurrence{.time = tally.since != 0 ? tally.since : time,
                              .tid = key.tid,
                              .event = key.event,
                              .tag = key.tag,
                              .count = tally.count,
                              .value = tally.sum,
                              .duration = tally.until - tally.since,
                              .context = assembly_.stacks.find_context(key.stack),
                              .cause = key.cause != 0 ? assembly_.stacks.find(key.cause) : nullptr,
                              .cause_tid = key.cause_tid};
  // A tally that can't wait for its cause goes without.
  if (!stack || (can_wait && key.cause != 0 && !occurrence.cause)) return false;
  listener_.on_tally(*stack, time);
  listener_.on_sample(static_cast<abi::trigger_id>(key.trigger), *stack, occurrence);
  return true;
}

}  // namespace unspool::stacks
