#include "symbols/dwarf/section.h"

#include <algorithm>

#include "base/units.h"

namespace unspool::symbols::dwarf {

Section::Section(elf::FilePtr file, std::string_view name)
    : file_(std::move(file)), header_(file_->find_section(name)) {
  if (header_ != nullptr && !file_->holds(header_->offset, header_->size)) header_ = nullptr;
  is_compressed_ = header_ != nullptr && header_->is_compressed();
}

uint64_t Section::size() {
  if (!is_compressed_) return header_ != nullptr ? header_->size : 0;
  if (!is_decompressed_) window_ = file_->read(*header_);
  is_decompressed_ = true;
  return window_.size();
}

ByteSpan Section::peek(uint64_t offset, uint64_t count) {
  constexpr uint64_t kWindowSize = 2 * kKiB;
  const uint64_t end = size();
  if (offset >= end) return {};
  count = std::min(count, end - offset);
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
    window_ =
        file_->read(header_->offset + offset, std::min(std::max(count, kWindowSize), end - offset));
    window_offset_ = offset;
  }
  return ByteSpan(window_).subspan(offset - window_offset_);
}

Bytes Section::copy(uint64_t offset, uint64_t count) {
  if (offset >= size() || count > size() - offset) return {};
  if (!is_compressed_) return file_->read(header_->offset + offset, count);
  const ByteSpan bytes = ByteSpan(window_).subspan(offset, count);
  return {bytes.begin(), bytes.end()};
}

ByteSpan Section::rest_of_block(uint64_t offset) {
  constexpr uint64_t kBlockSize = 4 * kKiB;
  constexpr size_t kBlocks = 251;
  if (is_compressed_ || offset >= size()) return peek(offset, 1);
  blocks_.resize(kBlocks);
  const uint64_t number = offset / kBlockSize;
  Block& block = blocks_[number % kBlocks];
  if (block.number != number) {
    const uint64_t start = number * kBlockSize;
    block = {number, copy(start, std::min(kBlockSize, size() - start))};
  }
  return ByteSpan(block.bytes).subspan(std::min(offset % kBlockSize, block.bytes.size()));
}

uint64_t Section::number_at(uint64_t offset, uint8_t width) {
  const ByteSpan held = rest_of_block(offset);
  ByteReader reader(held.size() >= width ? held : peek(offset, width));
  return read_number(reader, width);
}

std::string Section::string_at(uint64_t offset) {
  constexpr uint64_t kMaxLength = 64 * kKiB;
  std::string text;
  for (;;) {
    const ByteSpan bytes = rest_of_block(offset + text.size());
    const std::string_view part = elf::string_at(bytes, 0, kMaxLength - text.size());
    text += part;
    if (part.empty() || part.size() < bytes.size()) return text;
  }
}

}  // namespace unspool::symbols::dwarf
