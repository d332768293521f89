#include "kernel/tally_reader.h"

#include <bpf/bpf.h>

#include "base/clock.h"

namespace unspool::kernel {

// The length of an epoch is also the resolution in time of the events that are tallied.
constexpr uint64_t kEpochLength = 100 * kMillisecond;

TallyReader::TallyReader(const BpfObject& bpf) : bpf_(bpf), epoch_started_(monotonic_ns()) {}

void TallyReader::poll(uint64_t now, Take take) {
  if (now < epoch_started_ + kEpochLength) return;
  take_before(epoch_, now, take);
  bpf_.store(".data.live", abi::live_settings{.tally_epoch = ++epoch_});
  epoch_started_ = monotonic_ns();
}

void TallyReader::take_before(uint32_t epoch, uint64_t now, Take take) {
  std::vector<abi::tally_key> taken;
  for (const auto& [key, sum] : bpf_.entries<abi::tally_key, abi::tally>("tallies")) {
    const uint64_t time = key.epoch == epoch_ ? now : epoch_started_;
    if (key.epoch < epoch && take(key, sum, time)) taken.push_back(key);
  }
  auto count = static_cast<uint32_t>(taken.size());
  if (count > 0) bpf_map_delete_batch(bpf_.map_fd("tallies"), taken.data(), &count, nullptr);
}

}  // namespace unspool::kernel
