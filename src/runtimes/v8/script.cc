#include "runtimes/v8/script.h"

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"
#include "runtimes/v8/positions.h"

namespace unspool::runtimes::v8 {
namespace {

constexpr uint64_t kMostCharacters = 64 * kMiB;
constexpr size_t kMostLines = 4 * kMiB;
constexpr int kMostTries = 8;

}  // namespace

Script::Script(const Heap& heap, uint64_t object)
    : name_(heap.name_in(heap.field(object, heap.walker().script_name))),
      object_(object),
      id_(heap.field(object, heap.walker().script_id)),
      first_line_(int64_t{1} + heap.integer(object, heap.at().script_line_offset)),
      tries_left_(kMostTries) {
  count_lines(heap);
}

uint32_t Script::line_at(int32_t character) const {
  const std::scoped_lock lock(mutex_);
  if (!line_starts_ || character < 0) return 0;
  const auto next = std::ranges::upper_bound(*line_starts_, static_cast<uint32_t>(character));
  return static_cast<uint32_t>(std::max<int64_t>(first_line_ + (next - line_starts_->begin()), 0));
}

size_t Script::bytes() const {
  const std::scoped_lock lock(mutex_);
  return sizeof *this + name_.size() + (line_starts_ ? std::span(*line_starts_).size_bytes() : 0);
}

void Script::count_lines(const Heap& heap) {
  if (tries_left_ == 0 || monotonic_ns() < next_try_) return;
  --tries_left_;
  next_try_ = monotonic_ns() + (5 * kMillisecond);
  const uint64_t source = heap.field(object_, heap.at().script_source);
  const auto length = static_cast<uint32_t>(heap.field(source, heap.walker().string_length));
  LineFinder lines;
  const auto add = [&](ByteSpan characters, uint16_t width) {
    if (lines.count() <= kMostLines) lines.add(characters, width);
  };
  if (length > kMostCharacters || !heap.visit_characters(source, length, add) ||
      heap.field(object_, heap.at().script_source) != source ||
      heap.field(object_, heap.walker().script_id) != id_) {
    return;
  }
  tries_left_ = 0;
  const std::scoped_lock lock(mutex_);
  if (lines.count() <= kMostLines) line_starts_ = lines.take();
}

}  // namespace unspool::runtimes::v8
