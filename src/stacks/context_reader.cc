#include "stacks/context_reader.h"

#include <elf.h>

#include "base/clock.h"
#include "base/units.h"
#include "profile/builder.h"
#include "profile/label_keys.h"
#include "runtimes/memory.h"

namespace unspool::stacks {

ContextPtr ContextReader::of_record(const abi::record_header& header, ByteSpan context) {
  if (context.empty()) return nullptr;
  profile::Labels labels;
  for (const auto& resident : runtimes_.in(header.pid)) {
    add_labels(*resident, header.pid, context.subspan(sizeof(uint64_t)), header.time, labels);
  }
  return make(std::move(labels), number_at<uint64_t>(context, 0));
}

ContextPtr ContextReader::of_thread(process::Pid pid, const runtimes::WalkedThread& thread,
                                    const abi::registers& registers) {
  return make(read_now(pid, thread, registers, 0), 0);
}

ContextPtr ContextReader::of_task(process::Pid pid, uint64_t task, uint64_t call) {
  return make(read_now(pid, {.tid = pid}, {}, task), call);
}

profile::Labels ContextReader::read_now(process::Pid pid, const runtimes::WalkedThread& thread,
                                        const abi::registers& registers, uint64_t task) {
  profile::Labels labels;
  for (const auto& resident : runtimes_.in(pid)) {
    if (!resident->published) continue;
    const ByteSpan pieces = host_walk_.list_labels(*resident, thread, registers, task);
    add_labels(*resident, pid, pieces, monotonic_ns(), labels);
  }
  return labels;
}

void ContextReader::add_labels(const runtimes::Resident& resident, process::Pid pid,
                               ByteSpan pieces, uint64_t time, profile::Labels& labels) const {
  std::vector<Bytes> own;
  for (ByteReader reader(pieces); !reader.at_end();) {
    const auto piece = reader.read<abi::context_piece>();
    const ByteSpan words = reader.take(
        piece.is_by_address ? sizeof(uint64_t) : round_up(piece.size, sizeof(uint64_t)));
    if (!reader.ok()) break;
    if (piece.runtime != resident.build->listed->kind) continue;
    own.push_back(piece.is_by_address
                      ? read_piece(resident, pid, number_at<uint64_t>(words, 0), piece.size)
                      : Bytes(words.begin(), words.begin() + piece.size));
  }
  if (!own.empty()) resident.instance->add_labels(own, time, labels);
}

Bytes ContextReader::read_piece(const runtimes::Resident& resident, process::Pid pid,
                                uint64_t address, size_t size) const {
  // The file outlasts the process.
  const elf::File& file = *resident.mapping.file->elf;
  const ElfAddress in_file(address - resident.mapping.bias());
  const elf::Segment* segment = file.segment_at(in_file);
  if (segment != nullptr && (segment->flags & PF_W) == 0) return file.read(in_file, size);
  // The kernel's walker can't fault a page in, but we can.
  return runtimes::Memory(system_, pid).bytes(address, size);
}

ContextPtr ContextReader::make(profile::Labels labels, uint64_t call) {
  std::erase_if(labels, [](const auto& label) { return label.first.empty(); });
  if (labels.empty() && call == 0) return nullptr;
  for (auto& [key, value] : labels) {
    key.resize(std::min(key.size(), profile::kMostValueBytes));
    value.resize(std::min(value.size(), profile::kMostValueBytes));
  }
  return std::make_shared<const Context>(Context{profile::as_context(labels), calls_.find(call)});
}

}  // namespace unspool::stacks
