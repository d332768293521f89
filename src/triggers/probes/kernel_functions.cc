#include "triggers/probes/kernel_functions.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <algorithm>

#include "base/file.h"
#include "perf/perf_event.h"
#include "triggers/probes/small_programs.h"

namespace unspool::triggers {
namespace {

bpf_link_create_opts link_options() {
  bpf_link_create_opts options{};
  options.sz = sizeof options;
  return options;
}

// Tries to link a function that does not exist. Only a kernel with multi-links gets as far as
// looking for the function, and so fails with ESRCH.
bool has_multi_links() {
  const UniqueFd program = load_idle_program(BPF_PROG_TYPE_KPROBE, BPF_TRACE_KPROBE_MULTI);
  const char* name = "no such function";
  bpf_link_create_opts options = link_options();
  options.kprobe_multi.cnt = 1;
  options.kprobe_multi.syms = &name;
  return program && bpf_link_create(program.get(), 0, BPF_TRACE_KPROBE_MULTI, &options) == -ESRCH;
}

// Returns how many words of arguments a trampoline for this function would save, or nothing if the
// function can't have a trampoline that the plan can use. If the verifier refused the real program
// the whole BPF object would fail to load, so an idle program is tried first.
std::optional<uint32_t> trampoline_arguments(const KernelPoint& point) {
  const probes::Site& site = *point.site;
  if (!site.module.empty() || site.is_ambiguous || site.symbol != site.name) return std::nullopt;
  const probes::Signature signature = site.signature();
  const auto is_word = [](const probes::Variable& variable) { return variable.type->is_scalar(); };
  if (!signature.is_typed || signature.parameters.size() > abi::MAX_TRAMPOLINE_ARGUMENTS ||
      !std::ranges::all_of(signature.parameters, is_word) ||
      (signature.result && !is_word(*signature.result))) {
    return std::nullopt;
  }
  const bpf_attach_type type = point.exit ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY;
  const int function = libbpf_find_vmlinux_btf_id(site.symbol.c_str(), type);
  if (function <= 0) return std::nullopt;
  const UniqueFd program =
      load_idle_program(BPF_PROG_TYPE_TRACING, type, static_cast<uint32_t>(function));
  if (!program || !UniqueFd(bpf_raw_tracepoint_open(nullptr, program.get()))) return std::nullopt;
  return signature.parameters.size();
}

}  // namespace

KernelFunctions::KernelFunctions(kernel::BpfObject& bpf, const Workspace& workspace,
                                 std::vector<KernelPoint> points, abi::probe_settings& settings)
    : bpf_(bpf), workspace_(workspace) {
  const bool are_few = points.size() <= abi::MAX_TRAMPOLINES;
  // The kernel's return probes miss calls when more than a few tasks are in the function, so
  // functions whose returns are probed need the trampolines most.
  const bool few_return = std::ranges::count_if(points, [](const KernelPoint& point) {
                            return point.exit.has_value();
                          }) <= abi::MAX_TRAMPOLINES;
  size_t trampolines = 0;
  for (KernelPoint& point : points) {
    const auto arguments =
        are_few || (few_return && point.exit) ? trampoline_arguments(point) : std::nullopt;
    if (!arguments) {
      kprobes_.push_back(point);
      continue;
    }
    workspace.log.verbose("attaching to {} by fentry", point.site->symbol);
    const auto enable = [&](std::string_view kind) {
      const std::string& name =
          trampoline_programs_.emplace_back(fmt::format("probe_{}_{}", kind, trampolines));
      bpf.enable(name);
      if (bpf_program__set_attach_target(bpf.program(name), 0, point.site->symbol.c_str()) != 0) {
        throw Error::from_errno("can't find {} in the kernel's BTF", point.site->symbol);
      }
    };
    enable("fentry");
    if (point.exit) enable("fexit");
    settings.trampolines[trampolines++] = {point.entry, point.exit.value_or(0), *arguments};
  }
  if (kprobes_.empty()) return;

  program_.emplace(bpf, "probe_kprobe");
  const bool knows_addresses = kprobes_.front().site->kernel_address.value != 0;
  settings.multi_kprobes = !are_few && knows_addresses && has_multi_links();
  workspace.log.verbose("attaching to {} functions by {}", kprobes_.size(),
                        settings.multi_kprobes ? "a multi-link" : "kprobes");
  if (settings.multi_kprobes) {
    program_->expect_links(BPF_TRACE_KPROBE_MULTI);
  } else if (const auto type = try_read_number("/sys/bus/event_source/devices/kprobe/type")) {
    event_type_ = static_cast<uint32_t>(*type);
    announce_slow_exit(kprobes_.size(), workspace.log);
  } else {
    throw Error(ErrorKind::unsupported, "can't probe {}: this kernel has no kprobes",
                kprobes_.front().site->symbol)
        .with_remedy(
            "use a tracepoint or a syscall probe, or a kernel built with CONFIG_KPROBE_EVENTS");
  }
}

UniqueFd KernelFunctions::link_together(std::span<const KernelPoint> points, bool on_return) const {
  std::vector<unsigned long> addresses;
  std::vector<__u64> cookies;
  for (const KernelPoint& point : points) {
    addresses.push_back(point.site->kernel_address.value);
    cookies.push_back(on_return ? point.exit.value_or(0) : point.entry);
  }
  bpf_link_create_opts options = link_options();
  options.kprobe_multi.flags = on_return ? BPF_F_KPROBE_MULTI_RETURN : 0;
  options.kprobe_multi.cnt = static_cast<uint32_t>(points.size());
  options.kprobe_multi.addrs = addresses.data();
  options.kprobe_multi.cookies = cookies.data();
  UniqueFd link(
      bpf_link_create(bpf_.program_fd("probe_kprobe"), 0, BPF_TRACE_KPROBE_MULTI, &options));
  if (!link) throw Error::from_errno("can't probe {}", points.front().site->symbol);
  return link;
}

UniqueFd KernelFunctions::link_one(const KernelPoint& point, bool on_return) {
  const probes::Site& site = *point.site;
  perf_event_attr attr = perf::new_perf_attr(event_type_.value(), on_return ? 1 : 0);
  if (site.is_ambiguous && site.kernel_address.value != 0) {
    attr.kprobe_addr = site.kernel_address.value;
  } else {
    attr.kprobe_func = reinterpret_cast<uintptr_t>(site.symbol.c_str());
  }
  const auto any_cpu = static_cast<int>(workspace_.target.cpus().front());
  return program_.value().attach_to_event(perf::open_perf_event(attr, -1, any_cpu, site.symbol),
                                          on_return ? point.exit.value_or(0) : point.entry);
}

std::vector<Refusal> KernelFunctions::attach_kprobes(const std::vector<KernelPoint>& points,
                                                     bool on_return, std::vector<UniqueFd>& links) {
  const auto link = [&](size_t first, size_t count) {
    return event_type_ ? link_one(points[first], on_return)
                       : link_together(std::span(points).subspan(first, count), on_return);
  };
  return attach_all(points.size(), !event_type_, link, links);
}

void KernelFunctions::attach(std::vector<UniqueFd>& links) {
  for (const std::string& name : trampoline_programs_) {
    if (!links.emplace_back(bpf_raw_tracepoint_open(nullptr, bpf_.program_fd(name)))) {
      throw Error::from_errno("can't attach {}", name);
    }
  }
  const std::vector<Refusal> refusals = attach_kprobes(kprobes_, false, links);
  report_refusals(refusals, kprobes_.size() + trampoline_programs_.size(), workspace_.log);

  std::vector<KernelPoint> returning = kprobes_;
  for (const Refusal& refusal : refusals) returning[refusal.index].exit.reset();
  std::erase_if(returning, [](const KernelPoint& point) { return !point.exit; });
  report_refusals(attach_kprobes(returning, true, links), returning.size(), workspace_.log);
}

}  // namespace unspool::triggers
