#pragma once

#include "elf/file.h"
#include "runtimes/locks.h"

namespace unspool::runtimes::cpython {

// Returns the size of _PyRuntime in an interpreter's file.
uint64_t size_of_runtime(const elf::File& file);

// The global interpreter lock is a flag, a mutex and two condition variables. They all lie in
// _PyRuntime, which has no other futexes, so they are known even in a stripped interpreter.
class Gil final : public Locks {
 public:
  Gil(RuntimeAddress runtime, uint64_t size);

  std::optional<AwaitedLock> lock_of(const FutexWait& wait) override;

 private:
  RuntimeAddress runtime_;
  uint64_t size_;
  CodePtr marker_;
};

}  // namespace unspool::runtimes::cpython
