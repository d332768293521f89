#pragma once

#include <optional>
#include <vector>

#include "triggers/probes/layout.h"

namespace unspool::triggers {

// Attaches to kernel functions in the best way that this kernel allows: a few by fentry and fexit,
// whose hits cost least and are never missed; many by one multi-link; or else by a kprobe each.
class KernelFunctions {
 public:
  // Before the object is loaded. Enables the programs, and fills in their part of `settings`.
  KernelFunctions(kernel::BpfObject& bpf, const Workspace& workspace,
                  std::vector<KernelPoint> points, abi::probe_settings& settings);

  // A function that the kernel refuses is left out, with a warning, unless it is so with all.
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
  std::optional<uint32_t> event_type_;  // None with multi-links.
};

}  // namespace unspool::triggers
