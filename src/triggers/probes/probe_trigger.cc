#include "triggers/probes/probe_trigger.h"

#include <absl/strings/str_join.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "symbols/demangle.h"

namespace unspool::triggers {
namespace {

constexpr uint64_t kOpenCallBytes = 8 * kMiB;
constexpr uint64_t kLeastOpenCalls = 4096;
constexpr uint64_t kMostOpenCalls = 32768;

template <class Element>
void fill_array(const kernel::BpfObject& bpf, const std::string& name,
                const std::vector<Element>& elements) {
  std::vector<uint32_t> keys(elements.size());
  std::iota(keys.begin(), keys.end(), 0);
  auto count = static_cast<uint32_t>(keys.size());
  if (count > 0 &&
      bpf_map_update_batch(bpf.map_fd(name), keys.data(), elements.data(), &count, nullptr) != 0) {
    throw Error::from_errno("can't fill the map {}", name);
  }
}

// Returns how many runs of the probe programs the kernel has skipped. It never lets a program run
// nested within itself, and does not let some kinds run within any other program.
uint64_t skipped_runs(const kernel::BpfObject& bpf) {
  uint64_t skipped = 0;
  const bpf_object* object = bpf.object();
  bpf_program* each = nullptr;
  bpf_object__for_each_program(each, object) {
    bpf_prog_info info{};
    uint32_t size = sizeof info;
    if (bpf_program__autoload(each) &&
        std::string_view(bpf_program__name(each)).starts_with("probe_") &&
        bpf_obj_get_info_by_fd(bpf_program__fd(each), &info, &size) == 0) {
      skipped += info.recursion_misses;
    }
  }
  return skipped;
}

std::string tail_callees(const std::vector<probes::Watch>& watches) {
  constexpr size_t kMostShown = 4;
  std::set<std::string> names;
  for (const probes::Watch& watch : watches) {
    for (const probes::Returns::TailCall& call : watch.returns.tail_calls) {
      names.insert(call.callee.empty() ? "" : printable(symbols::display_name(call.callee)));
    }
  }
  if (names.size() > kMostShown || names.contains("")) return "the functions that they jump to";
  return absl::StrJoin(names, ", ");
}

}  // namespace

ProbeTrigger::ProbeTrigger(std::shared_ptr<const probes::WatchList> watch_list,
                           abi::probe_output output, uint32_t site_flags)
    : watch_list_(std::move(watch_list)),
      output_(output),
      layout_(lay_out(watches(), site_flags)) {}

void ProbeTrigger::size_maps() {
  bpf_->set_max_entries("probe_points", layout_.points.size());
  bpf_->set_max_entries("point_sites", layout_.point_sites.size());
  bpf_->set_max_entries("probe_sites", layout_.sites.size());
  bpf_->set_max_entries("plan_steps", layout_.steps.size());

  uint32_t call_size = 0;
  for (const abi::probe_site& site : layout_.sites) {
    if ((site.flags & abi::SITE_PAIRED) == 0) continue;
    call_size = std::max<uint32_t>(call_size, sizeof(abi::probe_call) + site.entry_size);
  }
  if (call_size == 0) return;
  bpf_map__set_value_size(bpf_->map("open_calls"), call_size);
  bpf_->set_max_entries("open_calls",
                        std::clamp(kOpenCallBytes / call_size, kLeastOpenCalls, kMostOpenCalls));
}

TriggerNeeds ProbeTrigger::configure(kernel::BpfObject& bpf, Workspace& workspace) {
  bpf_ = &bpf;
  workspace_ = &workspace;
  uint32_t flags = 0;
  for (const abi::probe_site& site : layout_.sites) flags |= site.flags;
  const bool takes_stacks = (flags & abi::SITE_STACK) != 0;
  abi::probe_settings settings{.output = output_,
                               .takes_stacks = takes_stacks,
                               .takes_branches = (flags & abi::SITE_BRANCHES) != 0,
                               .pairs_calls = (flags & abi::SITE_PAIRED) != 0,
                               .runs_plans = layout_.steps.size() > 1,
                               .has_sending_sites = (flags & abi::SITE_SENDS_RECORDS) != 0};
  for (const plan_step& step : layout_.steps) {
    if (step.operation == PLAN_REGISTER && step.a == PLAN_COMM) settings.reads_comm = 1;
    if (step.operation == PLAN_DESCRIPTOR) settings.names_descriptors = 1;
  }
  attachments_.emplace(bpf, workspace, layout_, settings);
  bpf.set_section(".rodata.probes", settings);
  size_maps();
  // Recent kernels preempt tracepoints' programs too, and a hit that walks takes two slots.
  return {.named_stacks = takes_stacks, .preemptible = true, .tables_in_advance = takes_stacks};
}

void ProbeTrigger::switch_probes(uint32_t on) const { bpf_->store(".data.probes", on); }

void ProbeTrigger::attach() {
  fill_array(*bpf_, "probe_points", layout_.points);
  fill_array(*bpf_, "point_sites", layout_.point_sites);
  fill_array(*bpf_, "probe_sites", layout_.sites);
  fill_array(*bpf_, "plan_steps", layout_.steps);
  attachments_.value().attach();
  switch_probes(1);
}

void ProbeTrigger::detach() {
  switch_probes(0);
  attachments_.value().detach();
}

void ProbeTrigger::on_process(process::ProcessChange change, const process::Process& process) {
  if (Uprobes* uprobes = attachments_.value().uprobes()) uprobes->on_process(change, process);
}

void ProbeTrigger::on_batch_end(uint64_t now) {
  if (Uprobes* uprobes = attachments_.value().uprobes()) uprobes->on_batch_end(now);
}

void ProbeTrigger::use_held_stacks() {
  for (const auto& [key, call] : bpf_->entries<abi::call_key, abi::probe_call>("open_calls")) {
    workspace_->stacks.keep(call.stack);
  }
}

abi::probe_counters ProbeTrigger::read_counters() const {
  std::vector<abi::probe_counters> per_cpu(static_cast<size_t>(libbpf_num_possible_cpus()));
  const uint32_t only_entry = 0;
  bpf_map_lookup_elem(bpf_->map_fd("probe_counters"), &only_entry, per_cpu.data());
  abi::probe_counters total{};
  for (const abi::probe_counters& counters : per_cpu) {
    total.lost += counters.lost;
    total.entered += counters.entered;
    total.returned += counters.returned;
    total.left += counters.left;
  }
  return total;
}

void ProbeTrigger::warn_of_misses() const {
  const abi::probe_counters counters = read_counters();
  const uint64_t ended = counters.returned + counters.left;
  const bool uses_returns =
      output_ != abi::OUTPUT_TALLIES ||
      std::ranges::any_of(watches(), [](const probes::Watch& watch) {
        return watch.plan.decides_on_return || watch.purpose == probes::Purpose::during;
      });
  if (counters.left > 0 && uses_returns) {
    workspace_->log.notice(
        "{} of {} calls have no result or duration, as they ended in a tail call and their caller "
        "could not be probed; to get those, also trace {}",
        format_count(counters.left), format_count(counters.entered), tail_callees(watches()));
  }
  if (counters.entered > ended) {
    workspace_->log.notice(
        "{} of {} calls were not seen to return: still under way, left by an exception, a jump or "
        "an exit, or missed by a kernel return probe",
        format_count(counters.entered - ended), format_count(counters.entered));
  }
  if (const uint64_t skipped = skipped_runs(*bpf_)) {
    workspace_->log.warn(
        "lost up to {} hits, which the kernel skipped since they came within another BPF program",
        format_count(skipped));
  }
}

}  // namespace unspool::triggers
