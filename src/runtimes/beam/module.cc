#include "runtimes/beam/module.h"

#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/units.h"
#include "bpf/runtimes/walker.h"
#include "runtimes/characters.h"
#include "runtimes/snapshot.h"

namespace unspool::runtimes::beam {
namespace {

constexpr size_t kMostFunctions = 1 << 20;
constexpr size_t kMostLines = 64 << 10;
// A module's header ends in its checksum's address, one more word, and its table of functions.
// Releases differ in how much comes before those.
constexpr size_t kLineTableField = 72;
constexpr size_t kEarliestTable = 96;
constexpr size_t kLatestTable = 192;

// An ErtsCodeInfo, which comes just before each function's code.
struct FunctionInfo {
  uint64_t error_call, breakpoint;
  uint64_t module, name, arity;
};

// A BeamCodeLineTab. It is followed by a pointer for each function and one more, into an array of
// the addresses where lines start. `locations` has an entry for each of those.
struct LineTable {
  uint64_t files;
  uint32_t location_size, padding;
  uint64_t locations;
};

// One Erlang function. Its positions are addresses.
class Function final : public Code {
 public:
  struct Line {
    uint64_t address = 0;
    uint32_t line = 0;
  };

  Function(std::string name, std::string file, std::vector<Line> lines)
      : name_(std::move(name)), file_(std::move(file)), lines_(std::move(lines)) {}

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    if (lines_.empty()) return {{name_, file_}};
    const auto after = std::ranges::upper_bound(lines_, position, {}, &Line::address);
    const uint32_t first = lines_.front().line;
    return {{name_, file_, first, after == lines_.begin() ? first : std::prev(after)->line}};
  }

 private:
  std::string name_;
  std::string file_;
  std::vector<Line> lines_;
};

// Names a function as a stack trace in its own language does.
std::string qualified_name(std::string_view module, std::string_view name, uint8_t arity) {
  constexpr std::string_view kElixir = "Elixir.";
  const bool is_elixir = module.starts_with(kElixir);
  if (is_elixir) module.remove_prefix(kElixir.size());
  return fmt::format("{}{}{}/{}", module, is_elixir ? '.' : ':', name, arity);
}

// Reads a list of characters.
std::string read_string(uint64_t list, Snapshot& memory) {
  constexpr uint64_t kTagMask = 3;
  constexpr uint64_t kListTag = 1;
  std::vector<uint32_t> characters;
  while ((list & kTagMask) == kListTag && characters.size() < abi::MAX_NAME_LENGTH) {
    const auto [head, tail] = memory.number<std::array<uint64_t, 2>>(list & ~uint64_t{7});
    characters.push_back(static_cast<uint32_t>(head >> 4));
    list = tail;
  }
  std::string text;
  append_characters(text, {reinterpret_cast<uint8_t*>(characters.data()), 4 * characters.size()},
                    4);
  return text;
}

}  // namespace

Module::Module(Range range, const Memory& memory) : range_(range) {
  const uint64_t count = memory.pointer(range.start);
  if (count >= kMostFunctions) return;
  const Bytes header = memory.bytes(range.start, kLatestTable + (8 * (count + 1)));
  std::vector<uint64_t> starts(count + 1);
  for (size_t offset = kEarliestTable; offset <= kLatestTable; offset += 8) {
    for (size_t i = 0; i <= count; ++i) starts[i] = number_at<uint64_t>(header, offset + (8 * i));
    if (starts.front() <= range.start || starts.back() > range.end ||
        std::ranges::adjacent_find(starts, std::greater_equal()) != starts.end()) {
      continue;
    }
    table_offset_ = offset;
    starts_ = std::move(starts);
    line_table_ = number_at<uint64_t>(header, kLineTableField);
    fingerprint_ = read_fingerprint(memory);
    bytes_ += 8 * count;
    return;
  }
}

// The checksum leaves out the lines, which an edit to a comment moves.
size_t Module::read_fingerprint(const Memory& memory) const {
  constexpr size_t kChecksumSize = 16;
  const Bytes header = memory.bytes(range_.start, table_offset_);
  const auto table = memory.number<LineTable>(line_table_);
  const uint64_t lines = memory.pointer(line_table_ + sizeof table + (8 * (starts_.size() - 1))) -
                         memory.pointer(line_table_ + sizeof table);
  return absl::HashOf(header,
                      memory.bytes(number_at<uint64_t>(header, table_offset_ - 16), kChecksumSize),
                      memory.bytes(table.locations,
                                   std::min<uint64_t>(lines / 8 * table.location_size, 64 * kKiB)));
}

bool Module::is_at(Range range, const Memory& memory) const {
  return !starts_.empty() && range.end == range_.end && read_fingerprint(memory) == fingerprint_;
}

bool Module::has_function_at(uint64_t address) const {
  return !starts_.empty() && address >= starts_.front() && address < starts_.back();
}

size_t Module::index_of(uint64_t address) const {
  return static_cast<size_t>(std::ranges::upper_bound(starts_, address) - starts_.begin() - 1);
}

CodePtr Module::function_at(uint64_t address, const Atoms& atoms, const Memory& memory) {
  constexpr size_t kUsualSize = 400;
  const size_t index = index_of(address);
  CodePtr& function = functions_[index];
  if (!function) {
    function = read_function(index, atoms, memory);
    bytes_ += kUsualSize;
  }
  return function;
}

std::optional<int32_t> Module::frame_words_at(uint64_t address, const Memory& memory) {
  const size_t index = index_of(address);
  const auto [sizes, is_new] = frame_sizes_.try_emplace(
      index, starts_[index] + sizeof(FunctionInfo), starts_[index + 1], memory);
  if (is_new) bytes_ += sizes->second.bytes();
  return sizes->second.at(address);
}

CodePtr Module::read_function(size_t index, const Atoms& atoms, const Memory& memory) const {
  const auto info = memory.number<FunctionInfo>(starts_[index]);
  const std::optional<std::string> module = atoms.name_of(info.module);
  const std::optional<std::string> name = atoms.name_of(info.name);
  if (!module || !name) return nullptr;

  Snapshot pages(memory);
  const auto table = pages.number<LineTable>(line_table_);
  const uint64_t base = pages.pointer(line_table_ + sizeof table);
  const auto [first, end] =
      pages.number<std::array<uint64_t, 2>>(line_table_ + sizeof table + (8 * index));
  std::vector<Function::Line> lines;
  std::optional<uint32_t> own_file;
  for (uint64_t entry = first; entry < end && lines.size() < kMostLines; entry += 8) {
    const uint64_t place = table.locations + ((entry - base) / 8 * table.location_size);
    const uint32_t location =
        table.location_size == 2 ? pages.number<uint16_t>(place) : pages.number<uint32_t>(place);
    if (!own_file && location != 0) own_file = location >> 24;
    // A line of an included file would be taken for one in the function's own.
    lines.push_back({pages.pointer(entry), location >> 24 == own_file ? location & 0xffffff : 0});
  }
  std::string file;
  if (own_file) file = read_string(pages.pointer(table.files + (uint64_t{8} * *own_file)), pages);
  return std::make_shared<Function>(
      qualified_name(*module, *name, static_cast<uint8_t>(info.arity)), std::move(file),
      std::move(lines));
}

}  // namespace unspool::runtimes::beam
