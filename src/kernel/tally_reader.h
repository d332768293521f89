#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "bpf/abi.h"
#include "kernel/bpf_object.h"

namespace unspool::kernel {

// Collects the tallies, the sums that the kernel keeps. Each tally belongs to an epoch and is taken
// only well after that epoch has ended, so no addition can fall between reading and deleting it.
// The collection thread calls it under the collector's lock.
class TallyReader {
 public:
  // Receives a tally and the time at which its epoch ended. If it returns false, the tally stays in
  // the kernel and is offered again later.
  using Take = absl::FunctionRef<bool(const abi::tally_key&, const abi::tally&, uint64_t time)>;

  explicit TallyReader(const BpfObject& bpf);

  void poll(uint64_t now, Take take);
  // Takes the current epoch's tallies too, so the programs must have been detached.
  void take_all(uint64_t now, Take take) { take_before(UINT32_MAX, now, take); }

 private:
  void take_before(uint32_t epoch, uint64_t now, Take take);

  const BpfObject& bpf_;
  uint32_t epoch_ = 0;
  uint64_t epoch_started_;
};

}  // namespace unspool::kernel
