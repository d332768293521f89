#include "runtimes/cpython/gil.h"

#include "elf/symbol_table.h"
#include "profile/markers.h"
#include "runtimes/fixed_name.h"

namespace unspool::runtimes::cpython {

uint64_t size_of_runtime(const elf::File& file) {
  for (const auto read : {elf::SymbolTable::read_dynamic, elf::SymbolTable::read_full}) {
    const elf::SymbolTable symbols = read(file);
    if (const elf::Symbol* runtime = symbols.find("_PyRuntime")) return runtime->size;
  }
  return 0;
}

Gil::Gil(RuntimeAddress runtime, uint64_t size)
    : runtime_(runtime), size_(size), marker_(fixed_name(profile::lock_marker("GIL"))) {}

// A thread that wants the lock waits with a timeout, after which it asks the holder to let go. That
// holder then waits, with none, until the lock has been taken. The mutex is held only for moments,
// and not by the lock's holder alone.
std::optional<AwaitedLock> Gil::lock_of(const FutexWait& wait) {
  using Role = AwaitedLock::Role;
  if (wait.address - runtime_ >= size_) return std::nullopt;
  if (wait.is_for_mutex) return AwaitedLock{Role::none};
  return AwaitedLock{wait.is_timed ? Role::waits : Role::hands_over, runtime_.value, marker_};
}

}  // namespace unspool::runtimes::cpython
