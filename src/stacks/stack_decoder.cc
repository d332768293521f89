#include "stacks/stack_decoder.h"

#include <cstring>

namespace unspool::stacks {
namespace {

unwind::Ending ending_of(uint8_t outcome) {
  using unwind::Ending;
  switch (outcome) {
    case abi::WALK_COMPLETE: return Ending::complete;
    case abi::WALK_NO_USER_STACK: return Ending::no_user_stack;
    case abi::WALK_TOO_DEEP: return Ending::too_deep;
    case abi::WALK_32_BIT: return Ending::is_32_bit;
    case abi::WALK_BROKEN_CHAIN: return Ending::no_frame_pointer;
    case abi::WALK_NO_ROOM: return Ending::buffer_full;
    default: return Ending::stack_not_copied;
  }
}

}  // namespace

void StackDecoder::add_hand_off(const abi::hand_off_record& record) {
  pending_[record.header.slot] = {
      record.header.time, {unwind::Registers(record.registers), record.hijacked, record.go}};
}

void StackDecoder::add_page(const abi::stack_page_record& record) {
  pending_[record.header.slot].copy.pieces.push_back(
      {record.address, Bytes(std::begin(record.bytes), std::end(record.bytes))});
}

void StackDecoder::add_absent_page(const abi::absent_page_record& record) {
  pending_[record.header.slot].copy.gaps.push_back({record.address, abi::STACK_PAGE_SIZE});
}

void StackDecoder::add_runtime_frames(const abi::record_header& header, ByteSpan record) {
  interpreted_[header.slot] = {header.time, runtimes::Walk::parse(record)};
}

const Stack& StackDecoder::decode(const abi::stack_record& record,
                                  std::span<const uint64_t> frames) {
  RawStack raw{
      .tid = record.header.tid,
      .thread_name = {record.comm, strnlen(record.comm, sizeof record.comm)},
      .kernel_frames = frames.first(record.kernel_frames),
      .user_frames = frames.subspan(record.kernel_frames, record.user_frames),
      .view_version = record.view_version != 0 ? record.view_version : UINT64_MAX,
      .ending = ending_of(record.outcome),
      .time = record.header.time,
  };
  // The times differ if the record that this copy was for was lost.
  const auto pending = pending_.extract(record.header.slot);
  if (pending && pending.mapped().time == record.header.time) raw.rest = &pending.mapped().copy;
  const auto interpreted = interpreted_.extract(record.header.slot);
  if (interpreted && interpreted.mapped().first == raw.time)
    raw.interpreted = &interpreted.mapped().second;

  process::Process& process = assembly_.processes.get(record.header.pid);
  if (record.outcome != abi::WALK_NO_USER_STACK) {
    assembly_.processes.confirm_space(process, record.space);
  }
  return assembly_.stack_builder.build(process, raw);
}

}  // namespace unspool::stacks
