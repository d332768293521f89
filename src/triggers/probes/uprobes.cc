#include "triggers/probes/uprobes.h"

#include "base/clock.h"
#include "target/rights.h"

namespace unspool::triggers {

Uprobes::Uprobes(kernel::BpfObject& bpf, Workspace& workspace, std::string program,
                 size_t most_points)
    : workspace_(workspace),
      program_(bpf, std::move(program)),
      is_file_wide_(workspace.options.target.file_wide || workspace.options.target.all) {
  try {
    if (!is_file_wide_) method_ = make_inherited_uprobes(bpf, program_, workspace, most_points);
  } catch (const Error& error) {
    why_not_inherited_ = error.what();
  }
  if (!method_) method_ = make_linked_uprobes(program_, workspace);
}

void Uprobes::attach(std::span<const UprobePoint> points) {
  for (const Pid pid : is_file_wide_ ? std::vector{kEveryProcess} : workspace_.target.processes()) {
    links_.try_emplace(pid);
  }
  is_attached_ = true;
  add(points);
}

void Uprobes::add(std::span<const UprobePoint> points) {
  try {
    if (is_attached_) method_->add(points, links_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::permission) throw;
    throw error.with_remedy(target::remedy_for_lacking("CAP_SYS_ADMIN"));
  }
}

void Uprobes::detach() {
  is_attached_ = false;
  for (auto& [pid, links] : std::exchange(links_, {})) closer_.close(std::move(links));
}

void Uprobes::enter_newcomer(Pid pid) {
  const auto [links, is_new] = links_.try_emplace(pid);
  if (!is_new) return;
  try {
    method_->enter(pid, links->second);
  } catch (const Error& error) {
    workspace_.log.warn("a new process may go unprobed: {}", error.what());
  }
  if (method_->is_inherited()) return;
  workspace_.log.warn("new processes' first calls may be missed ({}); --file-wide misses none",
                      why_not_inherited_);
}

void Uprobes::leave(Pid pid) {
  if (auto links = links_.extract(pid)) closer_.close(std::move(links.mapped()));
}

void Uprobes::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (!is_attached_ || is_file_wide_ || process.pid == kEveryProcess) return;
  const bool has_lost_probes =
      change == ProcessChange::executed && process.lost_perf_events && method_->is_inherited();
  if (change == ProcessChange::ended || has_lost_probes) leave(process.pid);
  if (!workspace_.target.options().is_process_tree()) {
    if (change == ProcessChange::started || change == ProcessChange::executed)
      next_cgroup_scan_ = 0;
  } else if (change == ProcessChange::started || has_lost_probes) {
    enter_newcomer(process.pid);
  }
}

void Uprobes::on_batch_end(uint64_t now) {
  // No record says that a process has moved into a cgroup, so the cgroup is scanned every second.
  if (!is_attached_ || is_file_wide_ || workspace_.target.options().is_process_tree() ||
      now < next_cgroup_scan_)
    return;
  next_cgroup_scan_ = now + kSecond;
  for (const Pid pid : workspace_.target.processes()) {
    if (links_.contains(pid)) continue;
    enter_newcomer(pid);
    workspace_.processes.get(pid);  // Only a process in the table has its end reported.
  }
}

}  // namespace unspool::triggers
