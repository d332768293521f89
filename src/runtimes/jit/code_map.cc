#include "runtimes/jit/code_map.h"

#include <algorithm>

#include "base/units.h"
#include "runtimes/jit/names.h"

namespace unspool::runtimes::jit {

// This is enough for about a million functions.
constexpr size_t kMostBytes = 256 * kMiB;

std::vector<SourcePosition> Function::functions_at(uint64_t address) const {
  SourcePosition source = tidy_name(label);
  const auto next = std::ranges::upper_bound(lines, address - start, {}, &SourceLine::offset);
  if (next != lines.begin()) {
    source.line = std::prev(next)->line;
    source.file = files[std::prev(next)->file];
  }
  return {source};
}

std::optional<unwind::FrameRules> Function::rules_at(uint64_t address) const {
  std::optional<unwind::FrameRules> found;
  if (!frames) return found;
  const ElfAddress offset(address - start);
  for (const unwind::RuleSource::Function& entry : frames->functions()) {
    if (!entry.range.contains(offset)) continue;
    frames->visit_rows(entry.handle,
                       [&](unwind::AddressRange row, const unwind::FrameRules& rules) {
                         if (row.contains(offset)) found = rules;
                         return !found;
                       });
  }
  return found;
}

size_t Function::bytes() const {
  size_t total = sizeof *this + label.size() + (lines.size() * sizeof(SourceLine));
  for (const std::string& file : files) total += sizeof(std::string) + file.size();
  return total + (frames ? sizeof *frames + frames->bytes() : 0);
}

void CodeMap::add(std::shared_ptr<const Function> function, uint64_t time) {
  const uint64_t start = function->start;
  const uint64_t end = start + function->size;
  if (end <= start) return;
  uint64_t since = 0;
  for (auto old = by_end_.upper_bound(start);
       old != by_end_.end() && old->second.function->start < end; old = by_end_.erase(old)) {
    const Function& before = *old->second.function;
    const bool is_repeat =
        before.start == start && old->first == end && before.label == function->label;
    since = is_repeat ? old->second.since : time;
    bytes_ -= before.bytes();
  }
  if (bytes_ + function->bytes() > kMostBytes) {
    has_overflowed_ = true;
    return;
  }
  bytes_ += function->bytes();
  by_end_[end] = {std::move(function), since};
}

std::shared_ptr<const Function> CodeMap::remove(uint64_t address) {
  const auto found = by_end_.upper_bound(address);
  if (found == by_end_.end() || found->second.function->start != address) return nullptr;
  std::shared_ptr<const Function> function = std::move(found->second.function);
  by_end_.erase(found);
  bytes_ -= function->bytes();
  return function;
}

std::shared_ptr<const Function> CodeMap::find(uint64_t address, uint64_t time) const {
  const auto found = by_end_.upper_bound(address);
  if (found == by_end_.end()) return nullptr;
  const auto& [function, since] = found->second;
  return function->start <= address && since <= time ? function : nullptr;
}

}  // namespace unspool::runtimes::jit
