#include "runtimes/v8/compilations.h"

#include "runtimes/fixed_name.h"

namespace unspool::runtimes::v8 {
namespace {

constexpr uint64_t kCodeAlignment = 32;
constexpr uint64_t kLargestCode = 2 * kMiB;
constexpr size_t kBudget = 8 * kMiB;

size_t size_of(const Compilation& compilation) {
  const auto& optimised = compilation.optimised;
  return sizeof compilation + std::span(compilation.steps).size_bytes() +
         (optimised ? std::span(optimised->positions).size_bytes() +
                          std::span(optimised->inlinings).size_bytes()
                    : 0);
}

}  // namespace

std::vector<SourcePosition> OptimisedCode::functions_at(uint64_t offset) const {
  const std::optional<size_t> index = index_at(positions, static_cast<int32_t>(offset));
  // Maglev makes no table before Node.js 26. Any other code starts with its prologue.
  if (!index) return {function->source_at(positions.empty() ? -1 : function->start)};
  std::vector<SourcePosition> calls;
  SourcePlace place = positions[*index].place;
  // A call is inlined after the one that it is in, so the numbers fall.
  for (size_t limit = inlinings.size(); place.inlining >= 0;) {
    if (std::cmp_greater_equal(place.inlining, limit)) return {function->source_at(-1)};
    limit = static_cast<size_t>(place.inlining);
    if (const FunctionPtr& callee = inlinings[limit].callee)
      calls.push_back(callee->source_at(place.character));
    place = inlinings[limit].call;
  }
  calls.push_back(function->source_at(place.character));
  return calls;
}

std::optional<CodeFrame> Compilation::frame_of(const Function& function, uint64_t address) const {
  if (optimised && optimised->function->is_same_as(function)) return frame_at(address);
  if (kind != Kind::baseline || bytecode_hash != function.bytecode_hash) return std::nullopt;
  const std::optional<size_t> index = index_at(steps, static_cast<int32_t>(address - start));
  return function.frame_at_bytecode(index ? steps[*index].bytecode : INT32_MIN);
}

CodeFrame Compilation::frame_at(uint64_t address) const {
  if (!optimised) return {name};
  // Addresses with the same position make one frame.
  const auto& positions = optimised->positions;
  const std::optional<size_t> index = index_at(positions, static_cast<int32_t>(address - start));
  const int32_t offset = index ? std::max(positions[*index].offset, 0) : 0;
  return {optimised, static_cast<uint64_t>(offset), profile::FrameKind::interpreted};
}

Compilation* Compilations::find(uint64_t address, uint64_t time) {
  const auto known = by_end_.upper_bound(address);
  if (known != by_end_.end() && known->second.start <= address) {
    Compilation& compilation = known->second;
    if (time <= compilation.checked_at) return &compilation;
    compilation.checked_at = monotonic_ns();
    const size_t size = heap_.at().stream_start;
    const Bytes header = heap_.memory().bytes(compilation.start - size, size);
    // If nothing can be read, the process has exited since the sample.
    if (header.empty() || header == compilation.header) return &compilation;
    by_end_.erase(known);
  }
  const uint64_t began = monotonic_ns();
  if (began < vain_searches_.due()) return nullptr;
  if (const std::optional<uint64_t> start = search_for_start(address)) {
    read(*start);
  } else {
    vain_searches_.charge(began, monotonic_ns() - began);
  }
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.start <= address ? &found->second : nullptr;
}

// Looks back for the header that is before all machine code, and begins with its map.
std::optional<uint64_t> Compilations::search_for_start(uint64_t address) const {
  constexpr uint64_t kPage = 4096;
  const ObjectLayout& at = heap_.at();
  Bytes buffer;
  ByteSpan page;
  uint64_t page_start = 0;
  for (uint64_t start = address / kCodeAlignment * kCodeAlignment; address - start < kLargestCode;
       start -= kCodeAlignment) {
    const uint64_t header = start - at.stream_start;
    if (header / kPage * kPage != page_start) {
      page_start = header / kPage * kPage;
      page = heap_.memory().read_into(buffer, page_start, kPage);
    }
    if (page.empty()) break;
    const auto map = number_at<uint64_t>(page, header - page_start);
    if (map >> 48 == 0 && heap_.type_by_map(map) == at.stream_type) return start;
  }
  return std::nullopt;
}

void Compilations::read(uint64_t start) {
  using Kind = Compilation::Kind;
  constexpr uint64_t kKindMask = 15;
  const ObjectLayout& at = heap_.at();
  const uint64_t stream = start - at.stream_start + 1;
  Compilation read{.start = start,
                   .header = heap_.memory().bytes(stream - 1, at.stream_start),
                   .checked_at = monotonic_ns()};
  const uint64_t code = read.object =
      at.stream_code != 0 ? number_at<uint64_t>(read.header, at.stream_code) : stream;
  const auto size = static_cast<uint32_t>(heap_.field(code, at.code_size));
  if (heap_.type_of(code) != at.code_type || size > kLargestCode) return;

  const uint64_t kind = heap_.field(code, at.code_flags) & kKindMask;
  if (kind > at.baseline_kind) {
    read.kind = Kind::optimised;
    read.optimised = read_optimised(code);
    if (!read.optimised) return;
  } else if (kind == at.baseline_kind) {
    read.kind = Kind::baseline;
    const Bytes bytecode = heap_.bytes_of(heap_.field(code, at.code_data), at.bytecode_start);
    read.bytecode_hash = hash_of_bytecode(bytecode);
    read.steps = read_baseline_steps(heap_.bytes_of(heap_.field(code, at.code_positions)), bytecode,
                                     bytecode_sizes_());
  } else if (kind == at.regexp_kind) {
    read.kind = Kind::regexp;
  } else {
    read.name = fixed_name("(stub)");
  }
  if (heap_.memory().bytes(stream - 1, at.stream_start) != read.header) return;

  if (bytes_ > kBudget) {
    by_end_.clear();
    bytes_ = 0;
  }
  bytes_ += size_of(read);
  auto replaced = by_end_.upper_bound(start);
  while (replaced != by_end_.end() && replaced->second.start < start + size)
    replaced = by_end_.erase(replaced);
  by_end_[start + size] = std::move(read);
}

// The data that V8 keeps in order to go back to the interpreter also says what was inlined where.
std::shared_ptr<const OptimisedCode> Compilations::read_optimised(uint64_t code) {
  struct Inlining {
    uint64_t call;
    int32_t literal;  // It is -1 if the function was inlined into itself.
    int32_t padding;
  };
  constexpr uint64_t kWeak = 2;
  constexpr size_t kMostInlinings = 4096;
  const ObjectLayout& at = heap_.at();
  const uint64_t data = heap_.field(code, at.code_data);
  auto read = std::make_shared<OptimisedCode>();
  const uint64_t function = heap_.field(data, at.data_function);
  const bool is_wrapped = heap_.type_of(function) != heap_.walker().shared_type;
  read->function = functions_.read(is_wrapped ? heap_.field(function, 8) : function);
  if (!read->function) return nullptr;
  read->positions = read_positions(heap_.bytes_of(heap_.field(code, at.code_positions)),
                                   at.has_breakable_positions);

  const uint64_t literals = heap_.field(data, at.data_literals);
  const Bytes inlinings = heap_.bytes_of(heap_.field(data, at.data_inlinings));
  if (inlinings.size() > kMostInlinings * sizeof(Inlining)) return nullptr;
  for (ByteReader reader(inlinings); !reader.at_end();) {
    const auto inlining = reader.read<Inlining>();
    FunctionPtr callee = read->function;
    if (inlining.literal >= 0) {
      const uint64_t shared =
          heap_.field(literals, 16 + (8 * static_cast<uint64_t>(inlining.literal))) & ~kWeak;
      if (heap_.type_of(shared) != heap_.walker().shared_type) return nullptr;
      callee = functions_.read(shared);
    }
    read->inlinings.push_back({std::move(callee), SourcePlace::decode(inlining.call)});
  }
  return read;
}

}  // namespace unspool::runtimes::v8
