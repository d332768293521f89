#include "process/process_table.h"

#include <algorithm>

#include "base/clock.h"
#include "elf/vdso.h"
#include "process/remapped_code.h"

namespace unspool::process {
namespace {

constexpr uint64_t kLeastRescanInterval = kSecond;
constexpr uint64_t kLabelLifetime = 10 * kSecond;

AddressSpace& own_space(Process& process) {
  if (process.space.use_count() > 1) process.space = std::make_shared<AddressSpace>(*process.space);
  return *process.space;
}

// The kernel's out-of-line copies of probed instructions keep no frame, unlike a JIT's code.
bool is_code(const MapsEntry& entry) { return entry.executable && entry.path != "[uprobes]"; }

}  // namespace

const LabelsPtr& ProcessTable::labels_of(Process& process) {
  if (!labeler_) return process.labels;
  if (process.labelled_at == 0 || monotonic_ns() - process.labelled_at >= kLabelLifetime) {
    relabel(process);
  }
  return process.labels;
}

void ProcessTable::relabel(Process& process) {
  process.labels = labeler_(process);
  process.labelled_at = monotonic_ns();
}

Process* ProcessTable::find(Pid pid) {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? &found->second : nullptr;
}

Process& ProcessTable::add(Pid pid, bool is_outsider) {
  // Its exit may have gone by unrecorded, and an outsider's may yet.
  if (pid != 0 && (is_outsider || !system_.exists(pid))) exiting_[pid] = false;
  Process& added =
      start({.pid = pid, .space = std::make_shared<AddressSpace>(), .is_outsider = is_outsider});
  scan(added);
  return added;
}

Process& ProcessTable::get(Pid pid) {
  Process* process = find(pid);
  if (process == nullptr) return add(pid, false);
  if (process->needs_scan) scan(*process);
  return *process;
}

Process& ProcessTable::meet(Pid pid, bool is_outsider) {
  Process* process = find(pid);
  if (process == nullptr) return add(pid, is_outsider);
  // An outsider may be moved into the target's cgroup.
  if (process->is_outsider && !is_outsider && pid != 0) {
    listener_(ProcessChange::ended, *process);
    exiting_.erase(pid);
    return add(pid, false);
  }
  return get(pid);
}

void ProcessTable::expect(Pid pid) {
  processes_[pid] = {.pid = pid, .space = std::make_shared<AddressSpace>(), .needs_scan = false};
}

Process* ProcessTable::followed(Pid pid) {
  // Zero is how the kernel reports processes outside our PID namespace.
  if (pid == 0) return nullptr;
  if (Process* known = find(pid); known != nullptr || !follows_all_) return known;
  return &start({.pid = pid, .space = std::make_shared<AddressSpace>()});
}

Process& ProcessTable::start(Process process) {
  if (!process.is_outsider) ++starts_;
  process.version = next_version();
  Process& stored = processes_[process.pid] = std::move(process);
  listener_(ProcessChange::started, stored);
  return stored;
}

void ProcessTable::on_fork(Pid parent, Pid parent_tid, Pid pid, Pid tid) {
  if (pid != tid) {
    const auto found = processes_.find(pid);
    if (found != processes_.end() && found->second.thread_names.contains(parent_tid)) {
      found->second.thread_names[tid] = std::string(found->second.name_of(parent_tid));
    }
    return;
  }
  if (const auto old = processes_.find(pid); old != processes_.end() && pid != 0) {
    listener_(ProcessChange::ended, old->second);
    processes_.erase(old);
    exiting_.erase(pid);
  }
  if (pid == 0 || followed(parent) == nullptr || find(parent)->is_outsider) return;
  Process& from = get(parent);
  on_running(from);
  start({.pid = pid,
         .name = from.name_of(parent_tid),
         .space = from.space,
         .root = from.root,
         .executable = from.executable,
         .labels = labels_of(from),
         .needs_scan = from.space->mappings().empty()});
}

void ProcessTable::on_rename(Pid pid, Pid tid, std::string name, bool by_exec) {
  Process* process = followed(pid);
  if (process == nullptr) return;
  if (by_exec) {
    process->thread_names.clear();
    // The kernel reports the end of the events as an exit.
    process->lost_perf_events = exiting_.contains(pid) && !process->is_outsider;
    process->needs_scan = false;
    process->executable.clear();
    files_.update_root(tid, process->root);
    reset_space(*process);
  }
  (tid == pid ? process->name : process->thread_names[tid]) = std::move(name);
  if (by_exec) listener_(ProcessChange::executed, *process);
}

void ProcessTable::reset_space(Process& process) {
  process.space = std::make_shared<AddressSpace>();
  process.kernel_space_id = 0;
  note(process, AddressSpace::Change::replaced);
}

void ProcessTable::on_map(Pid pid, Pid tid, const MapsEntry& entry) {
  Process* process = followed(pid);
  if (process == nullptr || !is_code(entry)) return;
  Mapping mapping = mapping_for(*process, tid, entry);
  if (labeler_) label_after_exec(*process, entry);
  if (const Mapping* old = process->space->find(entry.start); old != nullptr && !mapping.file) {
    const Mapping moved{entry.start, entry.end, old->file, old->address_of(entry.start)};
    if (entry.end <= old->end && holds_file_code(system_, tid, moved, true)) return;
  }
  map(*process, entry, std::move(mapping));
}

// The first code that exec maps is the executable's, and the last is the vDSO.
void ProcessTable::label_after_exec(Process& process, const MapsEntry& entry) {
  const auto& mapped = process.space->mappings();
  const auto is_vdso = [&](const auto& at) { return at.second.file == files_.vdso(); };
  if (!process.needs_scan && mapped.empty()) {
    process.executable = entry.path;
    process.labelled_in_exec = true;
    relabel(process);
  } else if (process.labelled_in_exec && std::ranges::any_of(mapped, is_vdso)) {
    on_running(process);
  }
}

void ProcessTable::on_running(Process& process) {
  if (std::exchange(process.labelled_in_exec, false)) relabel(process);
}

Mapping ProcessTable::mapping_for(Process& process, Pid tid, const MapsEntry& entry) {
  Mapping mapping{entry.start, entry.end, nullptr, ElfAddress(entry.offset.value)};
  if (entry.path == elf::kVdsoPath && entry.start.value > UINT32_MAX) {
    return {entry.start, entry.end, files_.vdso(), ElfAddress(0)};
  }
  mapping.is_shared_memory = entry.inode != 0 && !entry.has_file();
  if (entry.has_file()) mapping.file = files_.open(tid, entry, process.root);
  if (mapping.file && mapping.file->elf) {
    const auto address =
        mapping.file->elf->address_of_mapping(entry.offset, entry.end - entry.start);
    if (address) {
      mapping.address = *address;
    } else {
      mapping.file = nullptr;  // Data that was made executable: the file says nothing of it.
    }
  }
  return mapping;
}

void ProcessTable::map(Process& process, const MapsEntry& entry, Mapping mapping) {
  mapping.version = next_version();
  note(process, own_space(process).map(mapping));
  mapping_listener_(process, entry, mapping);
}

void ProcessTable::on_unmap(Pid pid, RuntimeAddress start, RuntimeAddress end) {
  const auto found = processes_.find(pid);
  if (found != processes_.end()) note(found->second, own_space(found->second).unmap(start, end));
}

void ProcessTable::note(Process& process, AddressSpace::Change change) {
  if (change == AddressSpace::Change::none) return;
  process.version = next_version();
  const bool added = change == AddressSpace::Change::added;
  listener_(added ? ProcessChange::code_added : ProcessChange::code_replaced, process);
}

void ProcessTable::on_exit(Pid pid, Pid tid) {
  const auto found = processes_.find(pid);
  if (found == processes_.end()) return;
  found->second.thread_names.erase(tid);
  // Other threads may run on after the main one, so only the sweep can tell.
  if (tid != pid) return;
  exiting_.try_emplace(pid, false);
  listener_(ProcessChange::exiting, found->second);
}

void ProcessTable::on_records_lost(uint64_t until) {
  records_lost_until_ = std::max(records_lost_until_, until);
  for (auto& [pid, process] : processes_) {
    process.needs_scan = true;
    exiting_.try_emplace(pid, false);
  }
  if (follows_all_) return;
  for (const Pid pid : system_.with_descendants(running_pids())) {
    // We descend from the shell in `-p $$`, but are not followed.
    if (processes_.contains(pid) || std::cmp_not_equal(pid, getpid())) get(pid);
  }
}

std::vector<Pid> ProcessTable::pids() const {
  std::vector<Pid> pids;
  pids.reserve(processes_.size());
  for (const auto& [pid, process] : processes_) {
    if (!process.is_outsider) pids.push_back(pid);
  }
  return pids;
}

std::vector<Pid> ProcessTable::running_pids() const {
  std::vector<Pid> running = pids();
  std::erase_if(running, [this](Pid pid) { return !system_.is_running(pid); });
  return running;
}

void ProcessTable::confirm_space(Process& process, uint64_t kernel_space_id) {
  if (process.kernel_space_id != 0 && process.kernel_space_id != kernel_space_id) {
    reset_space(process);
    scan(process);
  }
  process.kernel_space_id = kernel_space_id;
}

bool ProcessTable::rescan(Process& process) {
  if (monotonic_ns() - process.scanned_at < kLeastRescanInterval) return false;
  scan(process);
  return true;
}

void ProcessTable::scan(Process& process) {
  process.needs_scan = false;
  process.scanned_at = monotonic_ns();
  if (process.pid == 0) return;
  if (std::string name = system_.name_of(process.pid); !name.empty())
    process.name = std::move(name);
  const Maps maps = system_.read_maps(process.pid);
  if (labeler_ && !maps.entries.empty()) process.executable = system_.executable_of(maps.tid);
  for (size_t index = 0; index < maps.entries.size(); ++index) {
    const MapsEntry& entry = maps.entries[index];
    if (!is_code(entry)) continue;
    Mapping mapping = mapping_for(process, maps.tid, entry);
    for (const MapsEntry* neighbour : neighbouring_files(maps.entries, index)) {
      if (mapping.file) break;
      const auto part =
          as_part_of(entry, *neighbour, files_.open(maps.tid, *neighbour, process.root));
      if (part && holds_file_code(system_, maps.tid, *part, false)) mapping = *part;
    }
    mapping.doubtful_until = records_lost_until_;
    map(process, entry, std::move(mapping));
  }
}

void ProcessTable::sweep() {
  for (auto entry = exiting_.begin(); entry != exiting_.end();) {
    const auto current = entry++;
    auto& [pid, had_gone] = *current;
    if (!had_gone) {
      had_gone = !system_.exists(pid);
      continue;
    }
    if (const auto found = processes_.find(pid); found != processes_.end()) {
      listener_(ProcessChange::ended, found->second);
      processes_.erase(found);
    }
    exiting_.erase(current);
  }
  files_.forget_unused();
}

}  // namespace unspool::process
