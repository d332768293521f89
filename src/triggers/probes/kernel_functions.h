#pragma once

#include <optional>
#include <vector>

#include "triggers/probes/layout.h"

namespace unspool::triggers {

// Attaches to kernel functions in the best way that this kernel allows. A few functions get fentry
// and fexit, whose hits cost least and are never missed. Many functions share one multi-link.
// Failing those, each function gets a kprobe. Only the caller's thread calls it.
class KernelFunctions {
 public:
  // Enables the programs and fills in their part of `settings`, so it must run before the BPF
  // object is loaded.
  KernelFunctions(kernel::BpfObject& bpf, const Workspace& workspace,
                  std::vector<KernelPoint> points, abi::probe_settings& settings);

  // Leaves out, with a warning, any function that the kernel refuses. Throws if it refuses them
  // all.
  void attach(std::vector<UniqueFd>& links);

 private:
  std::vector<Refusal> attach_kprobes(const std::vector<KernelPoint>& points, bool on_return,
                                      std::vector<UniqueFd>& links);
  UniqueFd link_together(std::span<const KernelPoint> points, bool on_return) const;
  UniqueFd link_one(const KernelPoint& point, bool on_return);

  kernel::BpfObject& bpf_;
  const Workspace& workspace_;
  std::vector<std::string> trampoline_programs_;
  std::vector<KernelPoint> kprobes_;
  std::optional<CookieProgram> program_;
  std::optional<uint32_t> event_type_;  // The perf event type of kprobes; empty with multi-links.
};

}  // namespace unspool::triggers
