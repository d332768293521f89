#include "probes/sites/references.h"

#include <elf.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/units.h"

namespace unspool::probes {
namespace {

// Whether an x86 instruction that ends in a 32-bit distance could have these two bytes before it.
bool precedes_distance(uint8_t first, uint8_t second) {
  const bool calls_or_jumps = second == 0xe8 || second == 0xe9;
  const bool branches = first == 0x0f && (second & 0xf0) == 0x80;
  const bool forms_or_goes_through = (first == 0x8d || first == 0xff) && (second & 0xc7) == 0x05;
  return calls_or_jumps || branches || forms_or_goes_through;
}

}  // namespace

References::References(Object& object) : object_(object) {
  const elf::File& file = *object.file();
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD) continue;
    end_ = std::max(end_, segment.address + segment.file_size);
    if ((segment.flags & PF_X) == 0) continue;
    code_ = {std::min(code_.begin, segment.address),
             std::max(code_.end, segment.address + segment.file_size)};
  }
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD) continue;
    const Bytes bytes = file.read(segment.offset, segment.file_size);
    // Relocations and dynamic symbols are in loaded segments too, so this scan also finds the code
    // that they point to.
    for (size_t at = -segment.address.value % 8; at + 8 <= bytes.size(); at += 8) {
      add_pointer(number_at<uint64_t>(bytes, at));
    }
    if ((segment.flags & PF_X) == 0) continue;
    if (object.architecture() == Architecture::x86_64) {
      scan_x86(bytes, segment.address);
    } else {
      scan_arm64(bytes, segment.address);
    }
  }
  std::ranges::sort(candidates_);
  std::ranges::sort(pointers_);
}

void References::add_pointer(uint64_t value) {
  if (code_.contains(ElfAddress(value))) pointers_.emplace_back(value);
}

void References::scan_x86(ByteSpan code, ElfAddress start) {
  // Code that is linked at a fixed address may hold a function's address as a constant.
  const bool is_fixed = object_.file()->type() == ET_EXEC;
  for (size_t at = 2; at + 4 <= code.size(); ++at) {
    const auto number = static_cast<uint64_t>(int64_t{number_at<int32_t>(code, at)});
    if (precedes_distance(code[at - 2], code[at - 1])) {
      const ElfAddress target = start + (at + 4 + number);
      if (target < end_) candidates_.push_back({target, start + at});
    } else if (is_fixed) {
      add_pointer(number);
    }
  }
}

void References::scan_arm64(ByteSpan code, ElfAddress start) {
  for (uint64_t at = 0; at < code.size(); at += kMiB) {
    const ByteSpan part = code.subspan(at, std::min<uint64_t>(kMiB, code.size() - at));
    for (const Instruction& each : decode_instructions(Architecture::arm64, part, start + at)) {
      if (const auto target = each.target ? each.target : each.reference) {
        candidates_.push_back({*target, each.address});
      }
    }
  }
}

// Finds what may be x86 jumps to `address` with an 8-bit distance. One byte in fifteen looks like
// such a jump, so they are not indexed, and are sought only within reach of `address`.
std::vector<ElfAddress> References::short_jumps_to(ElfAddress address) const {
  constexpr uint64_t kReach = 130;
  std::vector<ElfAddress> found;
  const elf::Segment* segment = object_.file()->segment_at(address);
  if (object_.architecture() != Architecture::x86_64 || segment == nullptr) return found;
  const ElfAddress first(address.value - std::min(kReach, address - segment->address));
  const ElfAddress end = std::min(address + kReach, segment->address + segment->file_size);
  const Bytes code = object_.file()->read(first, end - first);
  for (size_t at = 0; at + 2 <= code.size(); ++at) {
    const auto distance = static_cast<uint64_t>(int64_t{number_at<int8_t>(code, at + 1)});
    if ((code[at] == 0xeb || (code[at] & 0xf0) == 0x70) && first + (at + 2 + distance) == address) {
      found.push_back(first + at);
    }
  }
  return found;
}

const std::vector<Instruction>& References::function_around(ElfAddress address) {
  const unwind::AddressRange extent = object_.extent_at(address).value_or(unwind::AddressRange());
  const auto [known, is_new] = functions_.try_emplace(extent.begin);
  if (is_new) known->second = object_.decode(extent);
  return known->second;
}

const Instruction* References::instruction_around(ElfAddress address) {
  const std::vector<Instruction>& code = function_around(address);
  const auto found = std::ranges::upper_bound(code, address, {}, &Instruction::end);
  return found != code.end() ? &*found : nullptr;
}

std::vector<Instruction> References::to(ElfAddress address) {
  std::vector<ElfAddress> places = short_jumps_to(address);
  for (const Candidate& candidate :
       std::ranges::equal_range(candidates_, address, {}, &Candidate::target)) {
    places.push_back(candidate.from);
  }
  std::vector<Instruction> found;
  for (const ElfAddress place : places) {
    const Instruction* instruction = instruction_around(place);
    if (instruction == nullptr) {
      found.push_back({.address = place, .flow = Instruction::Flow::stop});
    } else if (instruction->target == address || instruction->reference == address) {
      found.push_back(*instruction);
    }
  }
  return found;
}

// In position-independent x86 code, a switch's table holds distances from the table's own start.
bool References::is_switch_case(ElfAddress address) {
  constexpr uint64_t kMostCases = 1024;
  const std::vector<Instruction>& code = function_around(address);
  if (std::ranges::none_of(code, &Instruction::is_switch)) return false;
  const unwind::AddressRange extent{code.front().address, code.back().end()};
  for (const Instruction& instruction : code) {
    if (!instruction.reference || extent.contains(*instruction.reference)) continue;
    const ElfAddress table = *instruction.reference;
    for (uint64_t index = 0; index < kMostCases; ++index) {
      const Bytes entry = object_.file()->read(table + (index * 4), 4);
      const ElfAddress label =
          table + static_cast<uint64_t>(int64_t{ByteReader(entry).read<int32_t>()});
      if (label == address) return true;
      if (!object_.is_code(label) || label == table) break;
    }
  }
  return false;
}

bool References::is_pointed_to(ElfAddress address) {
  return std::ranges::binary_search(pointers_, address) || is_switch_case(address);
}

const Instruction* References::only_after(const Instruction& instruction) {
  const ElfAddress next = instruction.end();
  const auto extent = object_.extent_at(instruction.address);
  const bool is_only_way =
      extent && extent->contains(next) && to(next).empty() && !is_pointed_to(next);
  return is_only_way ? instruction_around(next) : nullptr;
}

const Instruction* References::landing_of(const Instruction& call) {
  const Instruction* next = only_after(call);
  if (next == nullptr || !next->can_be_probed) return nullptr;
  const bool is_risky = next->flow == Instruction::Flow::call && object_.may_have_shadow_stack();
  return is_risky ? nullptr : next;
}

}  // namespace unspool::probes
