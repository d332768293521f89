#include "triggers/probes/attachments.h"

#include "perf/perf_event.h"

namespace unspool::triggers {

using probes::ProbeKind;

ProbeAttachments::ProbeAttachments(kernel::BpfObject& bpf, Workspace& workspace,
                                   const ProbeLayout& layout, abi::probe_settings& settings)
    : bpf_(bpf), workspace_(workspace), layout_(layout) {
  std::vector<KernelPoint> functions;
  for (const KernelPoint& point : layout.kernel_points) {
    const ProbeKind kind = point.site->kind;
    (kind == ProbeKind::kprobe ? functions : tracepoints_).push_back(point);
    if (kind == ProbeKind::tracepoint && !on_tracepoint_)
      on_tracepoint_.emplace(bpf, "probe_tracepoint");
    if (kind == ProbeKind::raw_tracepoint && !on_raw_tracepoint_) {
      on_raw_tracepoint_.emplace(bpf, "probe_raw_tracepoint");
    }
  }
  announce_slow_exit(tracepoints_.size(), workspace.log);
  if (!functions.empty()) functions_.emplace(bpf, workspace, std::move(functions), settings);
  if (!layout.uprobes.empty())
    uprobes_.emplace(bpf, workspace, "probe_uprobe", layout.uprobes.size(),
                     Uprobes::reach_for(workspace.options.target));
  if (layout.has_system_calls) bpf.enable("probe_system_call");
  if (layout.has_system_call_exits) bpf.enable("probe_system_call_exit");
}

void ProbeAttachments::attach_tracepoints() {
  const auto link = [&](size_t index, size_t /*count*/) {
    const KernelPoint& point = tracepoints_[index];
    if (point.site->kind == ProbeKind::raw_tracepoint) {
      return on_raw_tracepoint_.value().attach_to_raw_tracepoint(point.site->symbol, point.entry);
    }
    perf_event_attr attr = perf::new_perf_attr(PERF_TYPE_TRACEPOINT, point.site->number);
    attr.disabled = 1;  // The program runs even on a disabled event, and on every CPU.
    const auto any_cpu = static_cast<int>(workspace_.target.cpus().front());
    return on_tracepoint_.value().attach_to_event(
        perf::open_perf_event(attr, -1, any_cpu, point.site->name), point.entry);
  };
  report_refusals(attach_all(tracepoints_.size(), false, link, links_), tracepoints_.size(),
                  workspace_.log);
}

void ProbeAttachments::attach() {
  if (functions_) functions_->attach(links_);
  attach_tracepoints();
  if (layout_.has_system_calls) {
    links_.push_back(bpf_.attach_raw_tracepoint("probe_system_call", "sys_enter"));
  }
  if (layout_.has_system_call_exits) {
    links_.push_back(bpf_.attach_raw_tracepoint("probe_system_call_exit", "sys_exit"));
  }
  if (uprobes_) uprobes_->spread(layout_.uprobes);
}

void ProbeAttachments::detach() {
  if (uprobes_) uprobes_->detach();
  closer_.close(std::exchange(links_, {}));
}

}  // namespace unspool::triggers
