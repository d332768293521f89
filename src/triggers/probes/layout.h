#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bpf/probe_abi.h"
#include "probes/watch_list.h"
#include "triggers/probes/uprobes.h"

namespace unspool::triggers {

// A kernel function or tracepoint, with the numbers of its points.
struct KernelPoint {
  const probes::Site* site = nullptr;
  uint32_t entry = 0;
  std::optional<uint32_t> exit;
};

// A list of probes, laid out as the tables of bpf/hit.h, with the lists of what to attach to.
// A point is one attachment, and a site is one probe on one function, instruction or tracepoint.
// Each site has the same index as its watch.
struct ProbeLayout {
  std::vector<abi::probe_point> points;
  std::vector<uint32_t> point_sites;
  std::vector<abi::probe_site> sites;
  std::vector<plan_step> steps = std::vector<plan_step>(1);  // The first is abi::NO_PLAN.

  std::vector<UprobePoint> uprobes;
  std::vector<KernelPoint> kernel_points;
  bool has_system_calls = false;
  bool has_system_call_exits = false;
};

// `flags` are added to each site's own flags. Throws if there are too many points, or if one point
// has more probes than it can hold.
ProbeLayout lay_out(const std::vector<probes::Watch>& watches, uint32_t flags);

}  // namespace unspool::triggers
