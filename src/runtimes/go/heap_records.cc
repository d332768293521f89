#include "runtimes/go/heap_records.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/units.h"
#include "elf/symbol_table.h"

namespace unspool::runtimes::go {
namespace {

// These are runtime.bucket and runtime.memRecordCycle, as in every release from 1.16 to 1.26. A
// bucket is followed by its stack, and that by one published cycle and three that are pending.
struct BucketHeader {
  uint64_t next_in_chain;
  uint64_t next;
  uint64_t type;
  uint64_t hash;
  uint64_t size;
  uint64_t depth;
};

struct Cycle {
  uint64_t allocations;
  uint64_t frees;
  uint64_t allocated_bytes;
  uint64_t freed_bytes;
};

constexpr uint64_t kHeapType = 1;
constexpr uint64_t kDeepest = 1100;
constexpr size_t kMostBuckets = 1 << 20;
constexpr uint64_t kUsualRate = 512 * kKiB;
constexpr uint64_t kMostSearched = 4 * kMiB;

// Returns the addresses of the words of a section that `is_wanted` picks out.
template <class IsWanted>
std::vector<ElfAddress> words_in(ElfAddress start, ByteSpan bytes, IsWanted is_wanted) {
  std::vector<ElfAddress> found;
  for (size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    if (is_wanted(number_at<uint64_t>(bytes, at))) found.push_back(start + at);
  }
  return found;
}

}  // namespace

bool reads_heap_records(std::string_view function) {
  return function == "runtime.memProfileInternal" || function == "runtime.MemProfile";
}

bool keeps_heap_records(const elf::GoTable& table) {
  for (size_t index = 0; index < table.size(); ++index) {
    if (reads_heap_records(table.function(index).name)) return true;
  }
  return false;
}

// A stripped program does not say where its variables are, but few start as the rate does.
HeapRecords::HeapRecords(const elf::File& file, uint64_t bias, Memory memory)
    : file_(file), bias_(bias), memory_(memory) {
  const elf::SymbolTable symbols = elf::SymbolTable::read_full(file);
  if (const elf::Symbol* list = symbols.find("runtime.mbuckets")) list_ = list->address;
  if (const elf::Symbol* rate = symbols.find("runtime.MemProfileRate")) {
    rates_ = {rate->address};
  } else if (const elf::Section* numbers = file.find_section(".noptrdata")) {
    rates_ = words_in(numbers->address,
                      file.read(numbers->address, std::min(numbers->size, kMostSearched)),
                      [](uint64_t word) { return word == kUsualRate; });
  }
}

uint64_t HeapRecords::sampling_rate() const {
  for (const ElfAddress variable : rates_) {
    const auto rate = memory_.number<uint64_t>(variable.value + bias_);
    if (rate != kUsualRate) return rate;
  }
  return kUsualRate;
}

std::optional<HeapRecords::Bucket> HeapRecords::bucket_at(uint64_t address) const {
  const auto header = memory_.number<BucketHeader>(address);
  if (header.type != kHeapType || header.size == 0 || header.depth > kDeepest) return std::nullopt;
  return Bucket{header.next, header.size, header.depth};
}

// No variable but the list's head points to a bucket. Its section depends on the release.
void HeapRecords::find_list() {
  constexpr uint64_t kLowestPointer = 1 << 20;
  const auto is_bucket = [this](uint64_t word) {
    if (word < kLowestPointer || word >> 48 != 0 || word % 8 != 0) return false;
    const std::optional<Bucket> bucket = bucket_at(word);
    return bucket && bucket->depth != 0 && (bucket->next == 0 || bucket_at(bucket->next)) &&
           file_.segment_at(ElfAddress(memory_.pointer(word + sizeof(BucketHeader)) - bias_)) !=
               nullptr;
  };
  for (const elf::Section& section : file_.sections()) {
    if (list_ || (section.name != ".bss" && section.name != ".noptrbss")) continue;
    const Bytes words =
        memory_.bytes(section.address.value + bias_, std::min(section.size, kMostSearched));
    const std::vector<ElfAddress> found = words_in(section.address, words, is_bucket);
    if (!found.empty()) list_ = found.front();
  }
}

std::optional<std::vector<HeapSite>> HeapRecords::read() {
  const uint64_t rate = sampling_rate();
  if (!list_) find_list();
  uint64_t address = list_ ? memory_.pointer(list_->value + bias_) : 0;
  // What could not be read was taken for zero.
  if (memory_.bytes(file_.entry().value + bias_, 1).empty()) return std::nullopt;
  is_turned_off_ = rate == 0;
  std::vector<HeapSite> sites;
  bool has_collected = false;
  while (address != 0 && !is_turned_off_ && sites.size() < kMostBuckets) {
    auto known = buckets_.find(address);
    if (known == buckets_.end()) {
      const std::optional<Bucket> bucket = bucket_at(address);
      if (!bucket) return std::nullopt;
      known = buckets_.emplace(address, *bucket).first;
    }
    const Bucket& bucket = known->second;
    using Cycles = std::array<Cycle, 4>;
    const Bytes counts =
        memory_.bytes(address + sizeof(BucketHeader) + (8 * bucket.depth), sizeof(Cycles));
    if (counts.size() != sizeof(Cycles)) return std::nullopt;
    const auto cycles = number_at<Cycles>(counts, 0);
    const Cycle& published = cycles.front();
    const auto size = static_cast<double>(bucket.size);
    const double chance = rate == 1 ? 1 : -std::expm1(-size / static_cast<double>(rate));
    HeapSite& site = sites.emplace_back(HeapSite{.id = address, .size = bucket.size});
    site.weight = static_cast<uint64_t>(size / chance);
    for (const Cycle& cycle : cycles) site.allocated += cycle.allocations;
    site.live = published.allocations - std::min(published.allocations, published.frees);
    has_collected |= published.allocations != 0;
    address = bucket.next;
  }
  // Until the first collection nothing is published, and nothing has been freed.
  for (HeapSite& site : sites) site.live = has_collected ? site.live : site.allocated;
  return sites;
}

// Go lists each inlined call as a frame of its own, but the namer finds those from the innermost.
HeapStack HeapRecords::stack_of(uint64_t id, const elf::GoTable& table) const {
  const size_t depth = buckets_.at(id).depth;
  const Bytes words = memory_.bytes(id + sizeof(BucketHeader), 8 * depth);
  HeapStack stack;
  std::optional<elf::GoFunction> previous;
  size_t inlined = 0;
  for (size_t at = 0; at + 8 <= words.size(); at += 8) {
    const uint64_t address = number_at<uint64_t>(words, at) - 1;
    const std::optional<elf::GoFunction> function = table.find(ElfAddress(address - bias_));
    if (inlined > 0 && function && previous && function->entry == previous->entry) {
      --inlined;
      continue;
    }
    stack.frames.push_back(address);
    previous = function;
    inlined = std::max<size_t>(table.frames_at(file_, ElfAddress(address - bias_)).size(), 1) - 1;
  }
  // Go keeps 32 frames before 1.23, and 128 since.
  const bool is_root = previous && (previous->flags & elf::GoFunction::kTopFrame) != 0;
  if (!is_root && (depth == 32 || depth >= 128)) stack.ending = unwind::Ending::cut_by_runtime;
  if (words.size() != 8 * depth) stack.ending = unwind::Ending::stack_not_copied;
  return stack;
}

// New buckets soon become rare, and a machine's Go programs have tables too large to keep them all.
std::vector<HeapStack> HeapRecords::stacks_of(std::span<const uint64_t> ids) {
  std::vector<HeapStack> stacks(ids.size(), {.ending = unwind::Ending::unreadable_file});
  const std::optional<elf::GoTable> table = ids.empty() ? std::nullopt : elf::GoTable::read(file_);
  for (size_t index = 0; table && index < ids.size(); ++index) {
    stacks[index] = stack_of(ids[index], *table);
  }
  return stacks;
}

}  // namespace unspool::runtimes::go
