#include "triggers/probes/uprobes.h"

#include "base/clock.h"
#include "target/rights.h"

namespace unspool::triggers {

Uprobes::Reach Uprobes::reach_for(const Target& target) {
  return target.file_wide || target.all ? Reach::every_process : Reach::target;
}

Uprobes::Uprobes(kernel::BpfObject& bpf, Workspace& workspace, std::string program,
                 size_t most_points, Reach reach)
    : workspace_(workspace), program_(bpf, std::move(program)), reach_(reach) {
  try {
    if (reach != Reach::every_process) {
      method_ = make_inherited_uprobes(bpf, program_, workspace, most_points);
    }
  } catch (const Error& error) {
    why_not_inherited_ = error.what();
  }
  if (!method_) method_ = make_linked_uprobes(program_, workspace);
}

UprobeGroup Uprobes::add(std::span<const UprobePoint> points, UprobeLinks& links) {
  try {
    return method_->add(points, links);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::permission) throw;
    throw error.with_remedy(target::remedy_for_lacking("CAP_SYS_ADMIN"));
  }
}

UprobeGroup Uprobes::spread(std::span<const UprobePoint> points) {
  if (spread_.empty()) {
    const std::vector<Pid> pids =
        reach_ == Reach::target ? workspace_.target.processes() : std::vector{kEveryProcess};
    entered_ = {pids.begin(), pids.end()};
  }
  UprobeLinks links;
  for (const Pid pid : entered_) links.try_emplace(pid);
  const UprobeGroup group = add(points, links);
  spread_[group] = std::move(links);
  return group;
}

void Uprobes::withdraw(UprobeGroup group) {
  for (auto& [pid, links] : spread_.at(group)) closer_.close(std::move(links));
  spread_.erase(group);
}

UprobeGroup Uprobes::prepare(std::span<const UprobePoint> points) {
  UprobeLinks none;
  return add(points, none);
}

std::vector<UniqueFd> Uprobes::open(UprobeGroup group, Pid pid) {
  std::vector<UniqueFd> links;
  method_->enter(group, pid, Heirs::none, links);
  return links;
}

void Uprobes::detach() {
  while (!spread_.empty()) withdraw(spread_.begin()->first);
  closer_.close(method_->release());
}

void Uprobes::enter_newcomer(Pid pid) {
  if (!entered_.insert(pid).second) return;
  try {
    for (auto& [group, links] : spread_) method_->enter(group, pid, Heirs::children, links[pid]);
  } catch (const Error& error) {
    workspace_.log.warn("a new process may go unprobed: {}", error.what());
  }
  if (method_->is_inherited()) return;
  workspace_.log.warn("new processes' first calls may be missed ({}); --file-wide misses none",
                      why_not_inherited_);
}

void Uprobes::leave(Pid pid) {
  entered_.erase(pid);
  for (auto& [group, links] : spread_) {
    if (auto own = links.extract(pid)) closer_.close(std::move(own.mapped()));
  }
}

void Uprobes::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  if (spread_.empty() || reach_ != Reach::target || process.pid == kEveryProcess) return;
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
  if (spread_.empty() || reach_ != Reach::target || workspace_.target.options().is_process_tree() ||
      now < next_cgroup_scan_)
    return;
  next_cgroup_scan_ = now + kSecond;
  for (const Pid pid : workspace_.target.processes()) {
    if (entered_.contains(pid)) continue;
    enter_newcomer(pid);
    workspace_.processes.get(pid);  // Only a process in the table has its end reported.
  }
}

}  // namespace unspool::triggers
