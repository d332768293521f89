#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "bpf/abi.h"
#include "kernel/bpf_object.h"

namespace unspool::kernel {

// Collects the sums that the kernel keeps. Each sum belongs to an epoch and is taken only well
// after that has ended, so no addition can fall between reading it and deleting it.
class TallyReader {
 public:
  // Is given a sum and the end of its epoch. Returns false to be given it again later.
  using Take = absl::FunctionRef<bool(const abi::tally_key&, const abi::tally&, uint64_t time)>;

  explicit TallyReader(const BpfObject& bpf);

  void poll(uint64_t now, Take take);
  // Once the programs have been detached.
  void take_all(uint64_t now, Take take) { take_before(UINT32_MAX, now, take); }

 private:
  void take_before(uint32_t epoch, uint64_t now, Take take);

  const BpfObject& bpf_;
  uint32_t epoch_ = 0;
  uint64_t epoch_started_;
};

}  // namespace unspool::kernel
