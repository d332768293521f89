#include "runtimes/go/goroutines.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::runtimes::go {
namespace {

using Layout = GoroutineLayout;

constexpr uint64_t kMostGoroutines = 1 << 22;
constexpr uint64_t kMostStackBytes = kMiB;
// Neighbouring records are read in one system call, with whatever lies between them.
constexpr uint64_t kWidestGap = 8 * kKiB;
constexpr uint64_t kLongestRead = 256 * kKiB;

uint64_t word(ByteSpan record, size_t offset) { return number_at<uint64_t>(record, offset); }

// A goroutine that stopped before its function had a frame has its return address in the link
// register. Up to Go 1.24, a word that is zero comes before that register.
uint64_t saved_link(ByteSpan record) {
  const uint64_t first = word(record, Layout::kSavedLink);
  return first != 0 ? first : word(record, Layout::kSavedLink + 8);
}

}  // namespace

void Goroutines::update_addresses() {
  const Bytes slice = memory_.bytes(layout_.all.value + bias_, 16);
  const uint64_t count = std::min(word(slice, 8), kMostGoroutines);
  const size_t known = addresses_.size();
  if (count <= known) return;
  const Bytes added = memory_.bytes(word(slice, 0) + (8 * known), 8 * (count - known));
  // The slice may have been caught as it grew, with its new length and its old items.
  if (memory_.bytes(layout_.all.value + bias_, 16) != slice) return;
  for (size_t at = 0; at < added.size() && word(added, at) != 0; at += 8) {
    addresses_.push_back(word(added, at));
  }
  std::ranges::sort(addresses_);
}

std::optional<ParkedTask> Goroutines::parked(uint64_t address, ByteSpan record) const {
  enum : uint32_t { kRunnable = 1, kWaiting = 4, kPreempted = 9, kBeingScanned = 0x1000 };
  const uint32_t status = number_at<uint32_t>(record, layout_.status()) & ~kBeingScanned;
  const bool is_ready = status == kRunnable || status == kPreempted;
  if ((!is_ready && status != kWaiting) || word(record, Layout::kThread) != 0) return std::nullopt;
  // The collector may move a parked stack, which changes only the depth's two ends.
  const uint64_t depth = word(record, Layout::kStackEnd) - word(record, Layout::kSavedSp);
  const uint64_t runs =
      counts_runs_ ? word(record, layout_.run_count()) : absl::HashOf(live_stack(record));
  const uint64_t turn =
      absl::HashOf(word(record, layout_.id), word(record, Layout::kSavedPc), depth, runs);
  return ParkedTask{address, turn, is_ready};
}

Bytes Goroutines::live_stack(ByteSpan record) const {
  const uint64_t sp = word(record, Layout::kSavedSp);
  return memory_.bytes(sp, std::min(word(record, Layout::kStackEnd) - sp, kMostStackBytes));
}

std::vector<ParkedTask> Goroutines::list() {
  update_addresses();
  std::vector<ParkedTask> tasks;
  for (auto first = addresses_.begin(); first != addresses_.end();) {
    auto end = first + 1;
    while (end != addresses_.end() && *end - end[-1] <= kWidestGap &&
           *end - *first < kLongestRead) {
      ++end;
    }
    const ByteSpan read = memory_.read_into(buffer_, *first, end[-1] - *first + layout_.size());
    for (const uint64_t address : std::span(first, end)) {
      if (address - *first + layout_.size() > read.size()) break;
      if (const auto task = parked(address, read.subspan(address - *first))) tasks.push_back(*task);
    }
    first = end;
  }
  return tasks;
}

// The stack counts only if the goroutine was in the same wait before and after we read it.
std::optional<TaskStack> Goroutines::stack_of(ParkedTask& task) const {
  constexpr int kMostTries = 4;
  Bytes before = memory_.bytes(task.id, layout_.size());
  for (int tries = 0; tries < kMostTries; ++tries) {
    const std::optional<ParkedTask> seen = parked(task.id, before);
    if (!seen) break;
    TaskStack stack{.bytes = live_stack(before)};
    Bytes after = memory_.bytes(task.id, layout_.size());
    const std::optional<ParkedTask> again = parked(task.id, after);
    const uint64_t sp = word(before, Layout::kSavedSp);
    if (again && again->turn == seen->turn && word(after, Layout::kSavedSp) == sp) {
      task = *seen;
      stack.registers.emplace().set(abi::SP_REGISTER, sp);
      stack.registers->set(abi::PC_REGISTER, word(before, Layout::kSavedPc));
      if (!UNSPOOL_X86) stack.registers->set(abi::ARM64_LR, saved_link(before));
      return stack;
    }
    before = std::move(after);
  }
  return std::nullopt;
}

}  // namespace unspool::runtimes::go
