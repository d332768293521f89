#include "runtimes/hotspot/compilations.h"

#include <algorithm>

#include "base/units.h"
#include "runtimes/hotspot/packed_numbers.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr size_t kCacheBytes = 4 * kMiB;
constexpr size_t kBytesPerFrame = 192;  // With a usual chain of inlined methods.
constexpr uint32_t kLargestPointTable = kMiB;
constexpr size_t kDeepestInlining = 256;

// One place in compiled code where methods were inlined. It never changes, so any thread may ask it
// for names.
class InlinedCalls final : public Code {
 public:
  explicit InlinedCalls(std::vector<Call> calls) : calls_(std::move(calls)) {
    calls_.shrink_to_fit();
  }

  std::vector<SourcePosition> functions_at(uint64_t /*position*/) const override {
    std::vector<SourcePosition> functions;
    functions.reserve(calls_.size());
    for (const auto& [method, line] : calls_) functions.push_back(method->at(line));
    return functions;
  }

 private:
  std::vector<Call> calls_;  // Innermost first.
};

// Drops the inner calls that `other` is not inside of too.
void keep_shared_calls(std::vector<Call>& calls, const std::vector<Call>& other) {
  size_t shared = std::min<size_t>(calls.size(), 1);
  const auto from_outside = [&](const std::vector<Call>& chain, size_t depth) -> const Call& {
    return chain[chain.size() - 1 - depth];
  };
  while (shared < calls.size() && shared < other.size() &&
         from_outside(calls, shared - 1).line == from_outside(other, shared - 1).line &&
         from_outside(calls, shared).method == from_outside(other, shared).method) {
    ++shared;
  }
  calls.erase(calls.begin(), calls.end() - static_cast<ptrdiff_t>(shared));
}

}  // namespace

Compilations::Compilations(const Tables& tables, const Memory& memory,
                           const abi::hotspot_layout& layout, Methods& methods)
    : memory_(memory),
      layout_(layout),
      methods_(methods),
      version_(tables.version()),
      describes_all_code_(tables.is_on("DebugNonSafepoints")),
      method_(tables.get("nmethod::_method|CompiledMethod::_method")),
      points_(tables.get("nmethod::_scopes_pcs_offset")),
      points_end_(tables.get("nmethod::_dependencies_offset|nmethod::_scopes_data_offset")),
      point_size_(std::max(tables.get("PcDesc"), sizeof(Point))),
      point_offset_(tables.get("PcDesc::_pc_offset")),
      point_scope_(tables.get("PcDesc::_scope_decode_offset")),
      scopes_(tables.get("CompiledMethod::_scopes_data_begin|nmethod::_scopes_data_offset")),
      is_scopes_pointer_(tables.find("CompiledMethod::_scopes_data_begin").has_value()),
      immutable_data_(tables.find("nmethod::_immutable_data")),
      mutable_data_(tables.find("CodeBlob::_mutable_data")),
      metadata_(tables.get("nmethod::_metadata_offset|CodeBlob::_relocation_size")),
      data_(tables.get("CodeBlob::_data_offset")),
      compilations_(kCacheBytes) {}

size_t Compilations::Compilation::bytes() const {
  return (2 * sizeof *this) + (points.size() * sizeof(Point)) + (frames.size() * kBytesPerFrame);
}

CodeFrame Compilations::identify(uint64_t key, uint32_t offset, uint64_t address, uint64_t time) {
  Compilation* compilation = compilations_.find(key);
  if (compilation == nullptr) {
    std::optional<Compilation> fresh = read(key, time);
    if (!fresh) return {};
    compilation = &compilations_.add(key, *std::move(fresh));
  }
  // Calls of methods and checks for a safepoint have points. Another instruction goes by the next
  // one, which a loop has at its end. A call of a stub could be anywhere between two, so its frame
  // shows only the methods that they agree on.
  const std::vector<Point>& points = compilation->points;
  const auto next = std::ranges::lower_bound(points, offset, {}, &Point::offset);
  if (offset == 0 || next == points.end() || next->scope == 0) return {compilation->method};
  const bool is_interrupted = address == blob_of(key) + offset;
  const bool is_between = next->offset != offset && !is_interrupted && !describes_all_code_;
  uint32_t earlier = next->scope;
  if (is_between) earlier = next != points.begin() ? std::prev(next)->scope : 0;

  const std::pair scopes(earlier, next->scope);
  if (const auto known = compilation->frames.find(scopes); known != compilation->frames.end()) {
    return known->second;
  }
  std::vector<Call> calls = read_calls(*compilation, next->scope, time);
  if (earlier != next->scope) keep_shared_calls(calls, read_calls(*compilation, earlier, time));
  if (calls.empty() || !is_still_there(key)) return {compilation->method};
  compilations_.charge(kBytesPerFrame);
  return compilation->frames[scopes] =
             calls.size() == 1 ? CodeFrame{calls[0].method, calls[0].line}
                               : CodeFrame{std::make_shared<const InlinedCalls>(std::move(calls))};
}

uint64_t Compilations::blob_of(uint64_t key) const {
  return layout_.code_start + (static_cast<uint32_t>(key) & ~uint32_t{abi::HOTSPOT_NOTE_MASK});
}

// Other code may have taken the blob's place since the sample, but it has another number.
bool Compilations::is_still_there(uint64_t key) const {
  return memory_.number<uint32_t>(blob_of(key) + layout_.compile_id) == key >> 32;
}

std::optional<Compilations::Compilation> Compilations::read(uint64_t key, uint64_t time) {
  const uint64_t blob = blob_of(key);
  const Bytes header = memory_.bytes(blob, layout_.nmethod_size);
  const auto pointer = [&](uint64_t field) { return number_at<uint64_t>(header, field); };
  const auto offset = [&](uint64_t field) { return number_at<uint32_t>(header, field); };

  Compilation compilation{methods_.find(pointer(method_), time)};
  const uint64_t tables = immutable_data_ ? pointer(*immutable_data_) : blob;
  compilation.scopes = is_scopes_pointer_ ? pointer(scopes_) : tables + offset(scopes_);
  if (mutable_data_) {
    compilation.metadata = pointer(*mutable_data_) + offset(metadata_);
  } else if (immutable_data_) {
    compilation.metadata = blob + offset(data_) + number_at<uint16_t>(header, metadata_);
  } else {
    compilation.metadata = blob + offset(metadata_);
  }

  const uint32_t origin = layout_.has_code_pointers != 0 ? static_cast<uint32_t>(blob) : 0;
  const uint32_t code = offset(layout_.code_begin) - origin;
  const Bytes points =
      memory_.bytes(tables + offset(points_),
                    std::min(offset(points_end_) - offset(points_), kLargestPointTable));
  compilation.points.reserve(points.size() / point_size_);
  for (size_t at = 0; at + point_size_ <= points.size(); at += point_size_) {
    // The table starts and ends with points that lie outside the code.
    const auto in_code = number_at<uint32_t>(points, at + point_offset_);
    if (in_code >= offset(layout_.blob_size)) continue;
    compilation.points.push_back({code + in_code, number_at<uint32_t>(points, at + point_scope_)});
  }
  if (!compilation.method || !is_still_there(key)) return std::nullopt;
  return compilation;
}

// Returns the calls innermost first, or none if they can't be read.
std::vector<Call> Compilations::read_calls(const Compilation& compilation, uint32_t scope,
                                           uint64_t time) {
  constexpr size_t kLongestStart = 15;  // Of the three numbers that a scope starts with.
  std::vector<Call> calls;
  while (scope != 0 && calls.size() < kDeepestInlining) {
    const Bytes start = memory_.bytes(compilation.scopes + scope, kLongestStart);
    PackedNumbers numbers(start, version_);
    scope = numbers.next();
    const uint64_t entry = compilation.metadata + (sizeof(uint64_t) * (numbers.next() - 1));
    // The index is stored plus one, so that zero can stand for the method's entry.
    const uint32_t bytecode = std::max(numbers.next(), 1U) - 1;
    MethodPtr method = numbers.ok() ? methods_.find(memory_.pointer(entry), time) : nullptr;
    if (!method) return {};
    const uint32_t line = method->line_of(bytecode);
    calls.push_back({std::move(method), line});
  }
  if (!calls.empty() && !calls.back().method->is_same_as(*compilation.method)) return {};
  return calls;
}

}  // namespace unspool::runtimes::hotspot
