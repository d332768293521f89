#pragma once

#include <optional>
#include <vector>

#include "triggers/probes/kernel_functions.h"
#include "triggers/probes/layout.h"

namespace unspool::triggers {

// Attaches the programs of bpf/probes.h to every point of a layout. The layout must outlive this
// object.
//
// The caller's thread constructs and attaches it; the collection thread then calls it under the
// collector's lock.
class ProbeAttachments {
 public:
  // Enables the programs and fills in their part of `settings`, so it must run before the BPF
  // object is loaded.
  ProbeAttachments(kernel::BpfObject& bpf, Workspace& workspace, const ProbeLayout& layout,
                   abi::probe_settings& settings);

  void attach();
  void detach();
  Uprobes* uprobes() { return uprobes_ ? &*uprobes_ : nullptr; }

 private:
  void attach_tracepoints();

  kernel::BpfObject& bpf_;
  Workspace& workspace_;
  const ProbeLayout& layout_;
  std::vector<KernelPoint> tracepoints_;
  std::optional<CookieProgram> on_tracepoint_;
  std::optional<CookieProgram> on_raw_tracepoint_;
  std::optional<KernelFunctions> functions_;
  std::optional<Uprobes> uprobes_;
  std::vector<UniqueFd> links_;
  LinkCloser closer_;
};

}  // namespace unspool::triggers
