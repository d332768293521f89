#pragma once

#include <memory>

#include "runtimes/hotspot/compilations.h"
#include "runtimes/hotspot/stubs.h"
#include "runtimes/hotspot/threads.h"

namespace unspool::runtimes::hotspot {

// A JVM that has started, with the readers of each kind of its data. Only the thread that handles
// records uses it.
struct Jvm {
  // Throws if the JVM is not one that we know. `library` and `reader` must outlive this.
  Jvm(const elf::File& library, uint64_t bias, const Tables& tables, const Memory& reader,
      const process::System& system);
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;

  // Says what was running in the frame at `address`, of which the walker made `note`.
  CodeFrame identify(uint64_t address, const abi::runtime_frame& note, uint64_t time);

  const Classes classes;
  const abi::hotspot_layout layout;
  Heap heap;
  Methods methods;
  Compilations compilations;
  Stubs stubs;
  ThreadNames thread_names;
  const MethodPtr call_stub;
  const MethodPtr interpreter;
  const MethodPtr continuation_entry;
};

}  // namespace unspool::runtimes::hotspot
