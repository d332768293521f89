#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::triggers {

// Which of the events about memory are being recorded.
struct MemoryEvents {
  using Id = std::optional<profile::EventId>;

  bool counts_allocations() const { return alloc || alloc_blocks; }
  bool follows_blocks() const { return leaks || leaks_blocks || growth || peak; }

  Id alloc;
  Id alloc_blocks;
  Id leaks;
  Id leaks_blocks;
  Id growth;
  Id peak;
  // Go's own heap records don't say who allocated, so then a breakpoint counts its allocations.
  bool needs_contexts = false;
};

struct MemoryEventKind {
  std::string_view name;
  profile::Unit unit;
  MemoryEvents::Id MemoryEvents::* id;
};

inline constexpr auto kMemoryEventKinds = std::to_array<MemoryEventKind>({
    {"alloc", profile::Unit::bytes, &MemoryEvents::alloc},
    {"alloc-blocks", profile::Unit::events, &MemoryEvents::alloc_blocks},
    {"leaks", profile::Unit::bytes, &MemoryEvents::leaks},
    {"leaks-blocks", profile::Unit::events, &MemoryEvents::leaks_blocks},
    {"growth", profile::Unit::bytes, &MemoryEvents::growth},
    {"peak", profile::Unit::bytes, &MemoryEvents::peak},
});

}  // namespace unspool::triggers
