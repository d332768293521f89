#include "runtimes/file_search.h"

#include <algorithm>
#include <array>

#include "base/units.h"
#include "elf/exports.h"

namespace unspool::runtimes {
namespace {

// Returns the signed number in `count` bits of an arm64 instruction, from bit `first` on.
uint64_t signed_bits(uint32_t instruction, int first, int count) {
  return static_cast<uint64_t>(static_cast<int32_t>(instruction << (32 - first - count)) >>
                               (32 - count));
}

// An x86-64 instruction ends in a 32-bit distance, after a byte that says what that is for.
std::vector<ElfAddress> x86_targets(ByteSpan bytes, ElfAddress code, bool (*precedes)(uint8_t)) {
  std::vector<ElfAddress> targets;
  for (size_t end = 5; end <= bytes.size(); ++end) {
    if (!precedes(bytes[end - 5])) continue;
    targets.push_back(code + end + static_cast<uint64_t>(number_at<int32_t>(bytes, end - 4)));
  }
  return targets;
}

Bytes search_section(const elf::File& file, std::string_view name, std::string_view start,
                     size_t size, const std::function<bool(std::string_view)>& is_wanted,
                     std::optional<ElfAddress> from) {
  constexpr uint64_t kChunk = 256 * kKiB;
  const elf::Section* section = file.find_section(name);
  if (section == nullptr) return {};
  const ElfAddress end = section->address + section->size;
  for (ElfAddress chunk = from.value_or(section->address); chunk < end; chunk = chunk + kChunk) {
    const Bytes bytes = file.read(chunk, std::min<uint64_t>(end - chunk, kChunk + size));
    const std::string_view text = as_text(bytes);
    for (size_t at = text.find(start); at < kChunk; at = text.find(start, at + 1)) {
      const std::string_view found = text.substr(at, size);
      if (is_wanted(found)) return {found.begin(), found.end()};
    }
  }
  return {};
}

}  // namespace

Bytes search_constants(const elf::File& file, std::string_view start, size_t size,
                       const std::function<bool(std::string_view)>& is_wanted,
                       std::optional<ElfAddress> from) {
  return search_section(file, ".rodata", start, size, is_wanted, from);
}

Bytes search_variables(const elf::File& file, std::string_view start, size_t size) {
  return search_section(
      file, ".data", start, size, [](std::string_view) { return true; }, std::nullopt);
}

std::vector<ElfAddress> calls_from(const elf::File& file, ElfAddress code, size_t size) {
  const Bytes bytes = file.read(code, size);
  if (UNSPOOL_X86)
    return x86_targets(bytes, code,
                       [](uint8_t opcode) { return opcode == 0xe8 || opcode == 0xe9; });
  std::vector<ElfAddress> targets;
  for (size_t at = 0; at + 4 <= bytes.size(); at += 4) {
    const auto instruction = number_at<uint32_t>(bytes, at);
    const bool is_branch = (instruction & 0x7c000000) == 0x14000000;
    if (is_branch) targets.push_back(code + at + (4 * signed_bits(instruction, 0, 26)));
  }
  return targets;
}

std::vector<ElfAddress> data_used_by(const elf::File& file, ElfAddress code, size_t size) {
  const Bytes bytes = file.read(code, size);
  if (UNSPOOL_X86)
    return x86_targets(bytes, code, [](uint8_t operand) { return (operand & 0xc7) == 5; });
  // On arm64 one instruction puts a page in a register, and later ones add to that or load from it.
  std::vector<ElfAddress> targets;
  std::array<uint64_t, 32> held{};
  for (size_t at = 0; at + 4 <= bytes.size(); at += 4) {
    const auto instruction = number_at<uint32_t>(bytes, at);
    const uint64_t base = held.at((instruction >> 5) & 31);
    const uint64_t offset = (instruction >> 10) & 0xfff;
    if ((instruction & 0x9f000000) == 0x90000000) {
      const uint64_t pages = (signed_bits(instruction, 5, 19) << 2) | ((instruction >> 29) & 3);
      held.at(instruction & 31) = (((code + at).value >> 12) + pages) << 12;
    } else if (base != 0 && (instruction & 0xffc00000) == 0x91000000) {
      targets.emplace_back(held.at(instruction & 31) = base + offset);
    } else if (base != 0 && (instruction & 0xbfc00000) == 0xb9400000) {
      targets.emplace_back(base + (offset << (instruction >> 30)));
    }
  }
  return targets;
}

std::optional<unwind::AddressRange> exported_function(const elf::File& file,
                                                      const unwind::CallFrameInfo& frame_info,
                                                      std::string_view name) {
  return frame_info.function_at(elf::find_export(file, name).value_or(ElfAddress()));
}

abi::code_range code_around(const elf::File& file, ElfAddress function) {
  const elf::Segment* segment = file.segment_at(function);
  if (segment == nullptr) return {};
  return {static_cast<uint32_t>(segment->address.value), static_cast<uint32_t>(segment->file_size)};
}

}  // namespace unspool::runtimes
