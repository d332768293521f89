#include "runtimes/jit/jit_dump.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/file.h"
#include "base/units.h"

namespace unspool::runtimes::jit {
namespace {

struct FileHeader {
  uint32_t magic;
  uint32_t version;
  uint32_t size;
  uint32_t machine;
  uint32_t padding;
  uint32_t pid;
  uint64_t time;
  uint64_t flags;
};

struct RecordHeader {
  uint32_t kind;
  uint32_t size;
  uint64_t time;
};

constexpr uint32_t kLoad = 0;
constexpr uint32_t kMove = 1;
constexpr uint32_t kLines = 2;
constexpr uint32_t kUnwindRules = 4;

// A load and a move both start with a process, a thread, and an address that is not used.
constexpr size_t kCommonFields = 16;

template <class T>
bool read_at(int fd, uint64_t position, T& value) {
  return read_exactly(fd, position, {reinterpret_cast<uint8_t*>(&value), sizeof value});
}

void move(ByteReader body, uint64_t time, CodeMap& map) {
  body.skip(kCommonFields);
  const auto [from, to] = body.read<std::array<uint64_t, 2>>();
  const std::shared_ptr<const Function> old = body.ok() ? map.remove(from) : nullptr;
  if (!old) return;
  auto moved = std::make_shared<Function>(*old);
  moved->start = to;
  map.add(std::move(moved), time);
}

}  // namespace

bool JitDumpReader::read_header(int fd) {
  constexpr uint32_t kMagic = 0x4a695444;
  constexpr uint64_t kProcessorClock = 1;
  FileHeader header{};
  if (!read_at(fd, 0, header) || header.magic != kMagic || header.size < sizeof header)
    return false;
  position_ = header.size;
  constexpr uint32_t kPaddingOfV8 = 0xdeadbeef;
  if (header.padding == kPaddingOfV8) shifts_lines_ = true;
  has_own_clock_ = (header.flags & kProcessorClock) != 0;
  return true;
}

void JitDumpReader::read(int fd, uint64_t size, uint64_t changed, uint64_t until, CodeMap& map) {
  next_time_ = UINT64_MAX;
  if (position_ == 0 && !read_header(fd)) return;
  Bytes body;
  for (RecordHeader record{}; position_ < size; position_ += record.size) {
    if (!read_at(fd, position_, record) || record.size < sizeof record) return;
    if (record.size > size - position_) return;
    // A record can't be later than its file, unless it goes by some other clock.
    const bool is_timed = !has_own_clock_ && record.time <= changed;
    if (is_timed && record.time > until && record.kind <= kMove) {
      next_time_ = record.time;
      return;
    }
    // A load's code follows its name, and is not needed.
    const uint64_t most = record.kind == kLoad ? kLongestLabel : kMiB;
    body.resize(std::min(record.size - sizeof record, most));
    if (!read_exactly(fd, position_ + sizeof record, body)) return;
    const uint64_t time = is_timed ? record.time : changed;
    switch (record.kind) {
      case kLoad: load(ByteReader(body), time, map); break;
      case kMove: move(ByteReader(body), time, map); break;
      case kLines: take_lines(ByteReader(body)); break;
      case kUnwindRules: take_unwind_rules(ByteReader(body)); break;
      default: break;
    }
  }
}

void JitDumpReader::load(ByteReader body, uint64_t time, CodeMap& map) {
  auto function = std::make_shared<Function>(std::exchange(described_, {}));
  Bytes eh_frame = std::exchange(eh_frame_, {});
  body.skip(kCommonFields);
  const auto [start, size, index] = body.read<std::array<uint64_t, 3>>();
  if (!body.ok()) return;
  if (function->start != start) *function = {};
  function->start = start;
  function->size = size;
  align_lines(*function);
  const std::string_view rest = as_text(body.take(body.remaining()));
  function->label = rest.substr(0, rest.find('\0'));
  if (!eh_frame.empty()) {
    // Its addresses count from where perf would put it: after the code, aligned to 8 bytes.
    auto frames = std::make_shared<const unwind::FrameSection>(
        std::move(eh_frame), ElfAddress((size + 7) & ~uint64_t{7}),
        unwind::FrameSection::Format::eh_frame);
    if (!frames->functions().empty()) function->frames = std::move(frames);
    has_unwind_rules_ |= function->frames != nullptr;
  }
  map.add(std::move(function), time);
}

void JitDumpReader::take_lines(ByteReader body) {
  constexpr std::string_view kSameFile = "\xff";
  described_ = {};
  described_.start = body.read<uint64_t>();
  std::vector<std::string>& files = described_.files;
  for (auto count = body.read<uint64_t>(); count > 0; --count) {
    const auto address = body.read<uint64_t>();
    const auto [line, column] = body.read<std::array<uint32_t, 2>>();
    const std::string_view file = body.c_string();
    if (!body.ok()) break;
    if (files.empty() || (file != kSameFile && file != files.back())) files.emplace_back(file);
    described_.lines.push_back(
        {address - described_.start, line, static_cast<uint32_t>(files.size() - 1)});
  }
  // A table that was cut short would give its last line to all the rest.
  if (!body.ok()) described_ = {};
  std::ranges::stable_sort(described_.lines, {}, &Function::SourceLine::offset);
}

// `perf inject` puts a function's code after an ELF header without moving its lines along, so V8
// and LLVM add the header's size to their addresses. Others follow the specification, and the file
// does not say which kind wrote it. A line before that size proves one kind; a line past the end of
// the code proves the other, and a table that starts exactly there is taken as a sign of it.
void JitDumpReader::align_lines(Function& function) {
  constexpr uint64_t kElfHeaderSize = 64;
  if (function.lines.empty()) return;
  const uint64_t first = function.lines.front().offset;
  if (first < kElfHeaderSize) {
    shifts_lines_ = false;
  } else if (!shifts_lines_.has_value() &&
             (first == kElfHeaderSize || function.lines.back().offset > function.size)) {
    shifts_lines_ = true;
  }
  if (!shifts_lines_.value_or(false)) return;
  for (Function::SourceLine& line : function.lines) line.offset -= kElfHeaderSize;
}

void JitDumpReader::take_unwind_rules(ByteReader body) {
  const auto [size, index_size, mapped_size] = body.read<std::array<uint64_t, 3>>();
  const ByteSpan eh_frame = body.take(size - index_size);
  eh_frame_.assign(eh_frame.begin(), eh_frame.end());
}

}  // namespace unspool::runtimes::jit
