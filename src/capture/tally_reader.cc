#include "capture/tally_reader.h"

#include <bpf/bpf.h>

#include "base/clock.h"

namespace unspool::capture {

// This is also how finely summed events are placed in time.
constexpr uint64_t kEpochLength = 100 * kMillisecond;
constexpr uint32_t kBatch = 4096;

TallyReader::TallyReader(const BpfObject& bpf)
    : tallies_fd_(bpf.map_fd("tallies")),
      live_fd_(bpf.map_fd(".data.live")),
      epoch_started_(monotonic_ns()),
      keys_(kBatch),
      sums_(kBatch) {}

void TallyReader::poll(uint64_t now, Take take) {
  if (now < epoch_started_ + kEpochLength) return;
  take_before(epoch_, now, take);
  const uint32_t only_entry = 0;
  const abi::live_settings live{.tally_epoch = ++epoch_};
  bpf_map_update_elem(live_fd_, &only_entry, &live, BPF_ANY);
  epoch_started_ = monotonic_ns();
}

void TallyReader::take_before(uint32_t epoch, uint64_t now, Take take) {
  std::vector<abi::tally_key> taken;
  uint64_t cursor = 0;
  for (uint64_t* from = nullptr;; from = &cursor) {
    uint32_t count = kBatch;
    const int result = bpf_map_lookup_batch(tallies_fd_, from, &cursor, keys_.data(), sums_.data(),
                                            &count, nullptr);
    if (result != 0 && result != -ENOENT) break;
    for (uint32_t i = 0; i < count; ++i) {
      const uint64_t time = keys_[i].epoch == epoch_ ? now : epoch_started_;
      if (keys_[i].epoch < epoch && take(keys_[i], sums_[i], time)) taken.push_back(keys_[i]);
    }
    if (result != 0) break;
  }
  auto count = static_cast<uint32_t>(taken.size());
  if (count > 0) bpf_map_delete_batch(tallies_fd_, taken.data(), &count, nullptr);
}

}  // namespace unspool::capture
