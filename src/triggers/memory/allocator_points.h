#pragma once

#include <array>
#include <memory>
#include <vector>

#include "bpf/memory_abi.h"
#include "probes/sites/object.h"
#include "triggers/memory/memory_events.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {

// The sets of points in an allocator, each of which is put in or left out as a whole.
enum class PointSet : uint8_t {
  sampler,  // The probes that a process fires for the blocks that it has sampled.
  blocks,
  // The returns of functions that fail only when the kernel refuses them memory. They stay unprobed
  // until such a failure becomes possible.
  spared_returns,
  mappings,
};

inline constexpr std::array kPointSets{PointSet::sampler, PointSet::blocks,
                                       PointSet::spared_returns, PointSet::mappings};

// A file that holds an allocator or a sampler, and the instructions to probe in it.
struct Allocator {
  std::vector<UprobePoint>& operator[](PointSet set) { return points[static_cast<size_t>(set)]; }
  const std::vector<UprobePoint>& operator[](PointSet set) const {
    return points[static_cast<size_t>(set)];
  }
  bool is_others_sampler() const { return !sampler_probes.empty() && !sampled_malloc; }

  elf::FilePtr file;
  // They have the cookies of bpf/memory_abi.h, and come into use in this order. The entries of
  // functions that allocate come last, so that no block is seen while its return or its free could
  // still be missed.
  std::array<std::vector<UprobePoint>, kPointSets.size()> points;
  std::vector<abi::sampler_probe> sampler_probes;  // One for each of the sampler's points.
  // In our own sampler, the variable that holds the address of the malloc that it stands in for.
  std::optional<ElfAddress> sampled_malloc;
  bool is_program = false;
  bool is_c_library = false;
};

using AllocatorPtr = std::shared_ptr<const Allocator>;

// Whether the file is an executable, and not a library.
bool is_program(const elf::File& file);

// Returns null if the object holds neither an allocator nor a sampler. Only the functions that
// matter to `events` are probed.
AllocatorPtr find_allocator(probes::Object& object, const MemoryEvents& events, Log& log);

}  // namespace unspool::triggers
