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
    lists.push_back({list.runtime, static_cast<abi::runtime_outcome>(list.outcome),
                     read_items<abi::runtime_frame>(reader, list.frames)});
  }
}

void Findings::keep_native_frames(size_t count) {
  if (frame_ends.size() > count) frame_ends.resize(count);
  while (!notes.empty() && notes.back().anchor >= count) notes.pop_back();
}

}  // namespace unspool::runtimes
