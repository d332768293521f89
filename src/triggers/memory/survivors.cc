#include "triggers/memory/survivors.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <array>

#include "base/clock.h"

namespace unspool::triggers {
namespace {

constexpr size_t kMostInMeteredTime = 65536;
constexpr uint64_t kFirstCheck = 100 * kMillisecond;
constexpr uint64_t kLongestBetweenChecks = 60 * kSecond;

// The recent blocks of one site that all have one fingerprint.
struct AlikeBlocks {
  // Whether the metered ones took the places of older blocks, as a full cache's do. The room for
  // each thread's first was made before the metering began, and the allocator moves a few others.
  bool are_a_full_cache() const {
    return replacing > 0 && metered - replacing <= threads.size() + (metered / 20);
  }

  size_t count = 0;
  size_t metered = 0;
  size_t replacing = 0;              // Of those that were metered.
  absl::flat_hash_set<Pid> threads;  // Which allocated those.
};

}  // namespace

void Survivors::note(const abi::block_record& record) {
  const bool is_metered = record.origin == abi::FROM_METERED_BREAKPOINT;
  if (record.change == abi::BLOCK_ALLOCATED || record.change == abi::RANGE_MAPPED) {
    recent_[record.address] = {.time = record.header.time,
                               .is_metered = is_metered,
                               .replaces_older = older_freed_.contains(record.address)};
  } else if (record.change == abi::BLOCK_FREED || record.change == abi::RANGE_UNMAPPED) {
    if (recent_.erase(record.address) == 0 && is_metered) older_freed_.insert(record.address);
  }
}

Block* Survivors::find(LiveBlocks& live, uint64_t address, const Survivor& survivor) const {
  Block* block =
      channel_ == abi::CHANNEL_BLOCKS ? live.block_at(address) : live.mapping_at(address);
  return block != nullptr && block->time == survivor.time ? block : nullptr;
}

// A mapping that is in use changes, and one that is gone can't be read, so no bytes of it count.
uint64_t Survivors::fingerprint_of(uint64_t address, const Block& block) const {
  constexpr uint64_t kEndBytes = 64;
  std::array<uint8_t, 2 * kEndBytes> ends{};
  const auto read = [&](uint64_t offset, std::span<uint8_t> out) {
    return system_->read_memory(pid_, RuntimeAddress(address + offset), out);
  };
  if (channel_ == abi::CHANNEL_MAPPINGS) return read(0, std::span(ends).first(1));
  const uint64_t first = std::min(block.size, kEndBytes);
  const uint64_t last = std::min(block.size - first, kEndBytes);
  size_t count = read(0, std::span(ends).first(first));
  if (last != 0) count += read(block.size - last, std::span(ends).last(last));
  return absl::HashOf(ends, count);
}

void Survivors::drop(LiveBlocks& live, uint64_t address, const Block& block) const {
  if (channel_ == abi::CHANNEL_BLOCKS) return live.free(address);
  live.unmap(address, block.size);
}

void Survivors::on_shut(LiveBlocks& live) {
  absl::flat_hash_map<std::pair<const Site*, uint64_t>, AlikeBlocks> groups;
  for (auto& [address, survivor] : recent_) {
    const Block* block = find(live, address, survivor);
    if (block == nullptr) continue;
    survivor.fingerprint = fingerprint_of(address, *block);
    AlikeBlocks& alike = groups[{block->site.get(), survivor.fingerprint}];
    ++alike.count;
    if (!survivor.is_metered) continue;
    ++alike.metered;
    alike.replacing += survivor.replaces_older ? 1 : 0;
    alike.threads.insert(block->tid);
  }
  for (auto& [address, survivor] : std::exchange(recent_, {})) {
    const Block* block = find(live, address, survivor);
    if (block == nullptr) continue;
    // Where a site's blocks all look alike, reuse would change nothing. But if such a block took
    // the place of an older one, the heap is no larger for it.
    const AlikeBlocks& alike = groups[{block->site.get(), survivor.fingerprint}];
    if (alike.count > 1 &&
        (survivor.replaces_older || (survivor.is_metered && alike.are_a_full_cache()))) {
      drop(live, address, *block);
    } else {
      survivor.check_at = UINT64_MAX;
      survivors_[address] = survivor;
    }
  }
  older_freed_.clear();
}

void Survivors::scale(const std::optional<Unseen>& unseen, uint64_t now) {
  for (auto& [address, survivor] : recent_) survivor.is_metered = false;
  older_freed_.clear();
  for (auto& [address, survivor] : survivors_) {
    if (survivor.check_at != UINT64_MAX) continue;
    if (survivor.is_metered) survivor.unseen = unseen;
    survivor.check_at = now + kFirstCheck;
  }
  next_review_ = std::min(next_review_, now + kFirstCheck);
}

void Survivors::settle(const Unseen& unseen) {
  for (auto& [address, survivor] : survivors_) {
    if (!survivor.unseen) survivor.unseen = unseen;
  }
}

void Survivors::review(LiveBlocks& live, uint64_t now, bool checks_all) {
  // The ledger thins its blocks out, and a process that is never busy would pile them all up here.
  if (recent_.size() > (2 * live.block_count()) + kMostInMeteredTime) {
    absl::erase_if(recent_,
                   [&](const auto& entry) { return !find(live, entry.first, entry.second); });
  }
  // What a process that has gone last looked like is all that can be known.
  if ((now < next_review_ && !checks_all) || !system_->is_running(pid_)) return;
  for (auto entry = survivors_.begin(); entry != survivors_.end();) {
    const auto current = entry++;
    auto& [address, survivor] = *current;
    const bool is_due = now >= survivor.check_at;
    if (!is_due && !checks_all) continue;
    Block* block = find(live, address, survivor);
    if (block == nullptr || fingerprint_of(address, *block) != survivor.fingerprint) {
      if (block != nullptr) drop(live, address, *block);
      survivors_.erase(current);
    } else if (is_due && survivor.unseen) {
      if (const Unseen unseen = std::exchange(*survivor.unseen, {}); unseen.factor != 0) {
        const double weight = (1 + unseen.factor) * static_cast<double>(block->weight);
        live.set_weight(*block, static_cast<uint64_t>(weight));
        block->relative_doubt = static_cast<float>(unseen.relative_doubt);
      }
      survivor.check_at = now + std::min((now - survivor.time) / 2, kLongestBetweenChecks);
    }
  }
  next_review_ = survivors_.empty() ? UINT64_MAX : now + (2 * kFirstCheck);
}

}  // namespace unspool::triggers
