#include "capture/bpf_setup.h"

#include <bpf/libbpf.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/error.h"
#include "base/memory_map.h"
#include "target/cpus.h"

namespace unspool::capture {
namespace {

constexpr uint64_t kMostCopied = kMiB;

// Asking libbpf this has it load a small program.
bool has_typed_pointers(const stacks::Options& options) {
  return options.btf_path.empty() &&
         libbpf_probe_bpf_helper(BPF_PROG_TYPE_PERF_EVENT, BPF_FUNC_get_current_task_btf,
                                 nullptr) == 1;
}

uint64_t namespace_device() {
  constexpr int kMinorBits = 20;
  struct stat status{};
  stat("/proc/self/ns/pid", &status);
  return (uint64_t{major(status.st_dev)} << kMinorBits) | minor(status.st_dev);
}

abi::settings settings_for(triggers::Workspace& workspace, uint64_t ring_size) {
  const Target& target = workspace.target.options();
  const process::Child* child = workspace.target.child();
  abi::settings settings{};
  settings.target_kind = target.all                 ? abi::TARGET_ALL
                         : target.is_process_tree() ? abi::TARGET_PROCESSES
                                                    : abi::TARGET_CGROUP;
  settings.launched_pid = child != nullptr ? child->pid() : 0;
  settings.excluded_pid = target.exclude_self ? static_cast<uint32_t>(getpid()) : 0;
  settings.pid_namespace = process::own_pid_namespace();
  settings.namespace_device = namespace_device();
  settings.max_copied_pages = std::min(kMostCopied, ring_size / 2) / abi::STACK_PAGE_SIZE;
  settings.wake_bytes = static_cast<uint32_t>(ring_size / 8);
  settings.typed_pointers = has_typed_pointers(workspace.options);
  settings.frame_pointers = workspace.options.unwind == unwind::Method::frame_pointers;
  settings.include_idle = target.include_idle;
  settings.filter_threads = !workspace.target.threads().empty();
  settings.reads_labels = workspace.options.reads_labels;
  settings.follows_calls = workspace.recorder.calls().is_on();
  struct stat cgroup{};
  fstat(workspace.target.cgroup_fd(), &cgroup);
  settings.cgroup_id = cgroup.st_ino;
  for (const runtimes::ListedRuntime& runtime : workspace.runtimes.runtimes()) {
    settings.runtimes |= uint64_t{1} << runtime.kind;
  }
  settings.filter_cpus = !target.cpus.empty();
  for (const uint32_t cpu : target.cpus) settings.cpus[cpu / 64] |= uint64_t{1} << (cpu % 64);
  target.comm.substr(0, target.comm.find_first_of("*?[\\"))
      .copy(settings.comm_prefix, sizeof settings.comm_prefix - 1);
  return settings;
}

// The second set of bits is for threads: see bpf/targets.h.
uint64_t target_bit_count(const target::ResolvedTarget& target) {
  return uint64_t{abi::PID_LIMIT} * (target.threads().empty() ? 1 : 2);
}

void mark_processes(const kernel::BpfObject& bpf, const target::ResolvedTarget& target) {
  const MemoryMap bits(bpf.map_fd("target_bits"), target_bit_count(target) / 8,
                       PROT_READ | PROT_WRITE);
  if (!bits) throw Error::from_errno("can't mark the target processes");
  const auto mark = [&](uint32_t bit) {
    std::atomic_ref(bits.as<uint64_t>()[bit / 64]).fetch_or(uint64_t{1} << (bit % 64));
  };
  for (const auto [pid, tid] : target.threads()) {
    mark(abi::PID_LIMIT + pid);
    mark(abi::PID_LIMIT + tid);
  }
  // The kernel marks the children of those already marked; a second pass finds any born during the
  // first.
  for (int pass = 0; pass < 2; ++pass) std::ranges::for_each(target.processes(), mark);
}

}  // namespace

uint64_t ring_bytes(const stacks::Options& options, const triggers::TriggerNeeds& needs,
                    size_t cpu_count) {
  // A new process's stacks are copied until we answer. At 999 Hz 4 MiB lasts a quarter of a second,
  // but under a busy probe only three milliseconds.
  const uint64_t most = needs.tables_in_advance ? 16 * kMiB : 4 * kMiB;
  const uint64_t suited = std::clamp(64 * kMiB / cpu_count, 512 * kKiB, most);
  const uint64_t wanted = options.buffer_bytes != 0 ? options.buffer_bytes : std::bit_floor(suited);
  return std::bit_ceil(std::max(wanted, static_cast<uint64_t>(getpagesize())));
}

void configure_shared_programs(kernel::BpfObject& bpf, triggers::Workspace& workspace,
                               const triggers::TriggerNeeds& needs) {
  const std::vector<uint32_t> cpus = target::online_cpus();
  const Target& target = workspace.target.options();
  abi::settings settings =
      settings_for(workspace, ring_bytes(workspace.options, needs, cpus.size()));
  settings.scratch_areas = cpus.back() + 1;
  // A task, a soft interrupt, a hard one and an NMI can nest; any number can be preempted.
  settings.slots_per_cpu = needs.preemptible ? 32 : 4;
  bpf.set_section(".rodata.settings", settings);

  bpf.set_max_entries("rings", static_cast<uint64_t>(libbpf_num_possible_cpus()));
  bpf.set_max_entries("slots", uint64_t{settings.scratch_areas} * settings.slots_per_cpu);
  bpf.set_max_entries("rule_caches", settings.scratch_areas);
  bpf.set_max_entries("views", target.is_process_tree() ? 4096 : 16384);
  bpf.set_max_entries("runtimes", target.is_process_tree() ? 2048 : 8192);
  if (needs.named_stacks) {
    bpf.set_max_entries("sent_stacks", 1U << abi::SENT_STACK_BITS);
    bpf.set_max_entries("tallies", 16384);
  }
  bpf.set_max_entries("target_bits",
                      target.is_process_tree() ? target_bit_count(workspace.target) / 64 : 1);

  if (target.is_process_tree()) bpf.enable("follow_fork");
  if (target.is_command()) bpf.enable("follow_launch");
  bpf.enable("forget_unmapped");
}

std::vector<UniqueFd> attach_shared_programs(const kernel::BpfObject& bpf,
                                             const triggers::Workspace& workspace) {
  const target::ResolvedTarget& target = workspace.target;
  std::vector<UniqueFd> links;
  try {
    links.push_back(bpf.attach_raw_tracepoint("forget_unmapped", "vm_unmapped_area"));
  } catch (const Error& error) {
    workspace.log.verbose("{}; walks through reloaded libraries may be marked", error.what());
  }
  if (target.options().is_process_tree()) {
    links.push_back(bpf.attach_raw_tracepoint("follow_fork", "sched_process_fork"));
  }
  if (target.child() != nullptr) {
    links.push_back(bpf.attach_raw_tracepoint("follow_launch", "sched_process_exec"));
  } else if (target.options().is_process_tree()) {
    mark_processes(bpf, target);
  } else if (const int cgroup = target.cgroup_fd(); cgroup >= 0) {
    bpf.store("target_cgroup", cgroup);
  }
  return links;
}

}  // namespace unspool::capture
