#pragma once

#include "runtimes/go/all_goroutines.h"
#include "runtimes/tasks.h"

namespace unspool::runtimes::go {

// Reads the goroutines of one process while it runs. A goroutine's stack is read only if it has run
// since the last time, so those that stay parked cost little. Only the thread that handles records
// calls this.
class Goroutines {
 public:
  Goroutines(GoroutineLayout layout, uint64_t bias, Memory memory, bool counts_runs)
      : layout_(layout), bias_(bias), memory_(memory), counts_runs_(counts_runs) {}

  // These do as Tasks' functions of the same names. A task's id is the address of its runtime.g.
  std::vector<ParkedTask> list();
  std::optional<TaskStack> stack_of(ParkedTask& task) const;

 private:
  void update_addresses();
  std::optional<ParkedTask> parked(uint64_t address, ByteSpan record) const;
  Bytes live_stack(ByteSpan record) const;

  GoroutineLayout layout_;
  uint64_t bias_;
  Memory memory_;
  bool counts_runs_;
  std::vector<uint64_t> addresses_;  // In order. Go reuses a runtime.g, but never frees one.
  Bytes buffer_;
};

}  // namespace unspool::runtimes::go
