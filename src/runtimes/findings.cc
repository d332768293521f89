#include "runtimes/findings.h"

#include <algorithm>

namespace unspool::runtimes {
namespace {

template <class Item>
std::vector<Item> read_items(ByteReader& reader, size_t count) {
  std::vector<Item> items(std::min(count, reader.remaining() / sizeof(Item)));
  for (Item& item : items) item = reader.read<Item>();
  return items;
}

}  // namespace

FrameList FrameList::of(const abi::frame_list& list, std::span<const abi::runtime_frame> entries) {
  FrameList parted{list.runtime, static_cast<abi::runtime_outcome>(list.outcome)};
  parted.frames.reserve(entries.size());
  for (const abi::runtime_frame& entry : entries) {
    if (entry.anchor == abi::ANCHOR_HINT) {
      parted.hints.push_back({entry.position, entry.function});
    } else {
      parted.frames.push_back(entry);
    }
  }
  return parted;
}

void Findings::read_frame_ends_record(ByteSpan record) {
  ByteReader reader(record);
  const auto head = reader.read<abi::frame_ends_record>();
  stack_pointer = head.stack_pointer;
  frame_ends = read_items<uint32_t>(reader, head.count);
}

void Findings::read_runtime_record(ByteSpan record) {
  ByteReader reader(record);
  const auto head = reader.read<abi::runtime_record>();
  notes = read_items<abi::runtime_frame>(reader, head.notes);
  for (size_t index = 0; index < head.list_count && index < std::size(head.lists); ++index) {
    const abi::frame_list& list = head.lists[index];
    lists.push_back(FrameList::of(list, read_items<abi::runtime_frame>(reader, list.frames)));
  }
}

void Findings::keep_native_frames(size_t count) {
  if (frame_ends.size() > count) frame_ends.resize(count);
  while (!notes.empty() && notes.back().anchor >= count) notes.pop_back();
}

}  // namespace unspool::runtimes
