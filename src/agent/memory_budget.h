#pragma once

#include <atomic>
#include <cstdint>

namespace unspool::agent {

// Shares out the agent's memory. Unwind information and the queues have fixed shares and keep to
// them. Symbols have whatever is measured to be left, since they can always be read again.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t bytes) : bytes_(bytes) {}

  uint64_t bytes() const { return bytes_; }
  uint64_t for_unwinding() const { return bytes_ / 2; }
  uint64_t for_queues() const { return bytes_ / 8; }

  // Of BPF maps and rings, which only the session knows.
  void set_kernel_bytes(uint64_t bytes) { kernel_bytes_ = bytes; }
  uint64_t kernel_bytes() const { return kernel_bytes_; }
  // Our anonymous memory that is resident.
  static uint64_t own_bytes();

  // The margin is for the object that is read next.
  bool is_tight() const;

 private:
  uint64_t bytes_;
  std::atomic<uint64_t> kernel_bytes_ = 0;
};

// Makes the allocator return what is freed, at some cost in speed. Call it before any thread
// starts.
void keep_allocator_lean();

// Gives the kernel the free pages amid those in use, so that they no longer count as ours.
void return_free_memory();

}  // namespace unspool::agent
