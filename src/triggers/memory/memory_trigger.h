#pragma once

#include <memory>
#include <optional>

#include "triggers/trigger.h"

namespace unspool::triggers {

struct MemoryOptions {
  std::optional<profile::EventId> allocations;
  std::optional<profile::EventId> leaks;
  uint32_t interval = 1;  // The mean number of bytes between samples.
};

// Makes the trigger that records the bytes allocated by the malloc family, by stack. Throws if the
// target has no allocator that we know.
std::unique_ptr<Trigger> make_memory_trigger(const MemoryOptions& memory,
                                             const stacks::Options& options, Log& log);

}  // namespace unspool::triggers
