#include "kernel/bpf_ring.h"

#include <bpf/bpf.h>

#include <atomic>

#include "base/error.h"
#include "base/units.h"

namespace unspool::kernel {

BpfRing::BpfRing(uint64_t bytes)
    : fd_(bpf_map_create(BPF_MAP_TYPE_RINGBUF, "unspool_ring", 0, 0, static_cast<uint32_t>(bytes),
                         nullptr)),
      size_(bytes) {
  const auto page = static_cast<size_t>(getpagesize());
  if (fd_) consumer_ = MemoryMap(fd(), page, PROT_READ | PROT_WRITE);
  if (consumer_)
    producer_ = MemoryMap(fd(), page + (2 * bytes), PROT_READ, static_cast<off_t>(page));
  if (!producer_) {
    throw Error::from_errno("can't make a ring of {}", format_size(bytes))
        .with_remedy("try a smaller --buffer, or raise 'ulimit -l'");
  }
}

void BpfRing::read(absl::FunctionRef<void(ByteSpan)> take) {
  const std::span<uint8_t> data = producer_.bytes().last(2 * size_);
  const std::atomic_ref consumed(*consumer_.as<uint64_t>());
  const uint64_t end = std::atomic_ref(*producer_.as<uint64_t>()).load(std::memory_order_acquire);
  uint64_t position = consumed.load(std::memory_order_relaxed);
  while (position < end) {
    const std::span<uint8_t> record = data.subspan(position & (size_ - 1));
    const uint32_t header = std::atomic_ref(*reinterpret_cast<uint32_t*>(record.data()))
                                .load(std::memory_order_acquire);
    if ((header & BPF_RINGBUF_BUSY_BIT) != 0) break;
    const uint32_t size = header & ~BPF_RINGBUF_DISCARD_BIT;
    if (size == header) take(record.subspan(BPF_RINGBUF_HDR_SZ, size));
    position += (BPF_RINGBUF_HDR_SZ + size + 7) & ~7U;
  }
  consumed.store(position, std::memory_order_release);
}

}  // namespace unspool::kernel
