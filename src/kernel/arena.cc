#include "kernel/arena.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/units.h"
#include "bpf/abi.h"
#include "kernel/bpf_object.h"

namespace unspool::kernel {
namespace {

constexpr uint64_t kWord = sizeof(uint32_t);
constexpr uint64_t kAlignment = sizeof(abi::view_entry);
constexpr uint64_t kFirstSegment = kMiB;
// How long released memory waits before it is reused. Walks take microseconds, but a walk in a
// uprobe can be preempted part way.
constexpr uint64_t kQuarantine = kSecond;

}  // namespace

std::optional<Allocation> Arena::store(ByteSpan bytes) {
  const uint64_t words = round_up(std::max<size_t>(bytes.size(), 1), kAlignment) / kWord;
  std::unique_lock lock(mutex_);
  reclaim();
  for (uint32_t index = 0; index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    const auto gap =
        std::ranges::find_if(segment.free, [&](const auto& free) { return free.second >= words; });
    if (gap == segment.free.end()) continue;
    const Allocation allocation{index, gap->first, static_cast<uint32_t>(words)};
    if (gap->second > words)
      segment.free[allocation.start + allocation.size] = gap->second - allocation.size;
    segment.free.erase(gap);
    used_bytes_ += words * kWord;
    lock.unlock();
    std::ranges::copy(bytes, segment.memory.bytes().subspan(allocation.start * kWord).begin());
    return allocation;
  }
  return std::nullopt;
}

void Arena::release(Allocation allocation) {
  const std::scoped_lock lock(mutex_);
  released_.emplace_back(monotonic_ns(), allocation);
}

void Arena::reclaim() {
  for (const uint64_t now = monotonic_ns();
       !released_.empty() && now - released_.front().first >= kQuarantine; released_.pop_front()) {
    Allocation allocation = released_.front().second;
    used_bytes_ -= allocation.size * kWord;
    std::map<uint32_t, uint32_t>& free = segments_[allocation.segment].free;
    if (const auto after = free.extract(allocation.start + allocation.size))
      allocation.size += after.mapped();
    auto before = free.lower_bound(allocation.start);
    if (before != free.begin() && (--before)->first + before->second == allocation.start) {
      before->second += allocation.size;
    } else {
      free[allocation.start] = allocation.size;
    }
  }
}

bool Arena::grow(uint64_t bytes) {
  const uint64_t total = this->bytes();
  const auto page = static_cast<uint64_t>(getpagesize());
  const uint64_t budget = budget_bytes_;
  const uint64_t allowed = (budget - std::min(budget, total)) / page * page;
  const uint64_t size =
      std::min(round_up(std::max({bytes, kFirstSegment, total / 2}), page), allowed);
  const auto index = static_cast<uint32_t>(segments_.size());
  if (size < std::max<uint64_t>(bytes, 1) || index == abi::MAX_SEGMENTS) return false;

  bpf_map_create_opts options{};
  options.sz = sizeof options;
  options.map_flags = BPF_F_MMAPABLE | BPF_F_INNER_MAP;
  UniqueFd fd(bpf_map_create(BPF_MAP_TYPE_ARRAY, "unspool_segment", sizeof(uint32_t),
                             sizeof(abi::block), static_cast<uint32_t>(size / sizeof(abi::block)),
                             &options));
  MemoryMap memory(fd.get(), size, PROT_READ | PROT_WRITE);
  if (!memory) return false;
  install_inner_maps(segments_fd_, std::array{fd.get()}, index);

  const std::scoped_lock lock(mutex_);
  segments_.push_back({std::move(fd), std::move(memory), {{0, size / kWord}}});
  bytes_ += size;
  return true;
}

uint64_t Arena::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

uint64_t Arena::free_bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_ - used_bytes_;
}

}  // namespace unspool::kernel
