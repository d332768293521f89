#include "runtimes/jit/perf_map.h"

#include <algorithm>
#include <charconv>

#include "base/file.h"
#include "base/units.h"

namespace unspool::runtimes::jit {
namespace {

constexpr std::string_view kBlanks = " \t\r";

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::optional<uint64_t> take_hex(std::string_view& text) {
  skip_blanks(text);
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  text.remove_prefix(stop - text.data());
  if (error != std::errc() || text.find_first_of(kBlanks) != 0) return std::nullopt;
  return value;
}

void add_line(std::string_view line, uint64_t time, CodeMap& map) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  const std::optional<uint64_t> start = take_hex(line);
  const std::optional<uint64_t> size = take_hex(line);
  skip_blanks(line);
  if (!start || !size || line.empty()) return;
  auto function = std::make_shared<Function>();
  function->start = *start;
  function->size = *size;
  function->label = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  map.add(std::move(function), time);
}

}  // namespace

void PerfMapReader::read(int fd, uint64_t size, uint64_t time, CodeMap& map) {
  constexpr size_t kCompared = 64;
  Bytes bytes(last_bytes_.size());
  if (!read_exactly(fd, position_ - bytes.size(), bytes) || as_text(bytes) != last_bytes_) {
    *this = {};
  }
  while (position_ < size) {
    bytes.resize(std::min(size - position_, 256 * kKiB));
    if (!read_exactly(fd, position_, bytes)) return;
    position_ += bytes.size();
    last_bytes_ += as_text(bytes).substr(bytes.size() - std::min(bytes.size(), kCompared));
    last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kCompared));
    for (std::string_view text = as_text(bytes);;) {
      const size_t end = text.find('\n');
      line_ += text.substr(0, std::min(end, kLongestLabel - line_.size()));
      if (end == std::string_view::npos) break;
      add_line(line_, time, map);
      line_.clear();
      text.remove_prefix(end + 1);
    }
  }
}

}  // namespace unspool::runtimes::jit
