#include "runtimes/hotspot/method.h"

#include <algorithm>

#include "runtimes/hotspot/packed_numbers.h"

namespace unspool::runtimes::hotspot {

Method::Method(std::string_view holder, std::string_view name, std::string_view file,
               std::vector<Line> lines)
    : lines_(std::move(lines)) {
  // A hidden class, such as a lambda's, has its address in its name. That differs in each run.
  holder = holder.substr(0, std::min(holder.rfind("+0x"), holder.rfind("/0x")));
  name_.reserve(holder.size() + 1 + name.size());
  name_.append(holder).append(".").append(name);
  std::ranges::replace(name_, '/', '.');
  if (!file.empty()) file_.append(holder.substr(0, holder.rfind('/') + 1)).append(file);
  std::ranges::stable_sort(lines_, {}, &Line::bytecode);
  lines_.shrink_to_fit();
}

uint32_t Method::line_of(uint32_t bytecode) const {
  const auto next = std::ranges::upper_bound(lines_, bytecode, {}, &Line::bytecode);
  return next == lines_.begin() ? 0 : std::prev(next)->number;
}

SourcePosition Method::at(uint32_t line) const { return {name_, file_, line_of(0), line}; }

bool Method::is_same_as(const Method& other) const {
  return name_ == other.name_ && file_ == other.file_ && lines_ == other.lines_;
}

size_t Method::bytes() const {
  return sizeof *this + name_.capacity() + file_.capacity() + (lines_.size() * sizeof(Line));
}

std::vector<Method::Line> read_line_table(ByteSpan table, int java_version) {
  constexpr uint8_t kEscape = 0xff;
  PackedNumbers numbers(table, java_version);
  std::vector<Method::Line> lines;
  uint32_t bytecode = 0;
  uint32_t line = 0;
  // A byte holds two small steps, unless it says that two whole numbers follow.
  for (uint8_t steps = numbers.byte(); steps != 0; steps = numbers.byte()) {
    bytecode += steps == kEscape ? numbers.next_signed() : steps >> 3U;
    line += steps == kEscape ? numbers.next_signed() : steps & 7U;
    if (numbers.ok())
      lines.push_back({static_cast<uint16_t>(bytecode), static_cast<uint16_t>(line)});
  }
  return lines;
}

}  // namespace unspool::runtimes::hotspot
