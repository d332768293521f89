#pragma once

#include <absl/functional/function_ref.h>

#include "base/byte_reader.h"
#include "base/memory_map.h"
#include "base/unique_fd.h"

namespace unspool::kernel {

// One CPU's BPF ring. libbpf's reader goes on for as long as records keep coming, which under load
// would starve the other rings, so read() stops at the records that were there when it began. Only
// the collection thread reads the ring, under the collector's lock.
class BpfRing {
 public:
  // `bytes` must be a power of two, and at least a page.
  explicit BpfRing(uint64_t bytes);

  int fd() const { return fd_.get(); }

  void read(absl::FunctionRef<void(ByteSpan)> take);

 private:
  UniqueFd fd_;
  uint64_t size_;
  MemoryMap consumer_;
  // The producer's position, followed by the data mapped twice so that no record wraps.
  MemoryMap producer_;
};

}  // namespace unspool::kernel
